package e2e

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"shellgate/cli"
)

// programVariable names shellgate to the tests that run offline.
const programVariable = "TEST_OFFLINE_SHELLGATE"

// TestMain runs the tests again in a network namespace of their own, so that no
// host can reach its makers, whatever its settings say. A copy of this binary
// that is named shellgate is shellgate.
func TestMain(m *testing.M) {
	var err error
	switch {
	case filepath.Base(os.Args[0]) == "shellgate":
		os.Exit(cli.Main(os.Args[1:], os.Environ(), cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}))
	case os.Getenv(programVariable) != "":
		err = raiseLoopback()
	case os.Getenv("TEST_NODE_MODULES") != "":
		if err = runOffline(); err == nil {
			return
		}
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	m.Run()
}

func runOffline() (err error) {
	// Not in /tmp, which DSH's sandbox hides or opens for writing, as it does no real home folder.
	dir, err := os.MkdirTemp("/var/tmp", "hosts")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	program := filepath.Join(dir, "我的 tools", "shellgate")
	if output, err := exec.Command("install", "-D", os.Args[0], program).CombinedOutput(); err != nil {
		return fmt.Errorf("copy the test binary: %w\n%s", err, output)
	}
	tests := exec.Command(os.Args[0], os.Args[1:]...)
	tests.Env = append(os.Environ(), programVariable+"="+program, "TMPDIR="+dir)
	tests.Stdout, tests.Stderr = os.Stdout, os.Stderr
	tests.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET, Pdeathsig: syscall.SIGKILL}
	if os.Getuid() != 0 {
		tests.SysProcAttr.Cloneflags |= syscall.CLONE_NEWUSER
		tests.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}
		tests.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}}
	}
	return tests.Run()
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	request, err := unix.NewIfreq("lo")
	if err == nil {
		request.SetUint16(unix.IFF_UP)
		err = unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
	}
	return errors.Join(err, unix.Close(socket))
}
