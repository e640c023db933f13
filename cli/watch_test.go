package cli_test

import (
	"bufio"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"shellgate/internal/proxyprobe"
	"shellgate/internal/proxyprobe/proxytest"
	"shellgate/internal/testprog"
)

// TestWatchedHost is the main function of a host with one thread. It answers
// with errors until it is told to spin or to exit, by a file of that name.
func TestWatchedHost(t *testing.T) {
	if flag.NArg() != 1 {
		t.Skip("runs only as a child of the other tests")
	}
	signal.Ignore(syscall.SIGINT, syscall.SIGTERM) // a stuck event loop runs no handler
	listener, err := net.Listen("tcp", flag.Arg(0))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat("worker.pid"); err != nil {
		if err := exec.Command("testprog", "sleep", "worker.pid").Start(); err != nil {
			t.Fatal(err)
		}
	}
	fmt.Println("host", os.Getpid(), "listens")
	for {
		conn, err := listener.Accept()
		if err != nil {
			t.Fatal(err)
		}
		if os.Remove("exit") == nil {
			os.Exit(7)
		}
		if os.Remove("spin") == nil {
			spin()
		}
		if _, err := http.ReadRequest(bufio.NewReader(conn)); err == nil {
			_, _ = io.WriteString(conn, "HTTP/1.0 500 Broken\r\n\r\n")
			fmt.Println("answered")
		}
		_ = conn.Close()
	}
}

func spin() {
	for start := time.Now(); time.Since(start) < testprog.Patience; {
		if testprog.UnderWine() { // where all share one processor at real-time priority
			time.Sleep(time.Second)
		}
	}
}

// startWatch watches a TestWatchedHost, and returns its id and its worker's once it has answered.
func startWatch(t *testing.T, flags ...string) (watch *background, host, worker int) {
	t.Helper()
	address := proxyprobe.Loopback(proxytest.FreePort(t))
	args := append([]string{"watch", "--url", "http://" + address, "--interval", "20ms", "--timeout", "2s", "--stalls", "2"}, flags...)
	watch = newDesk(t).start(append(args, "--", testprog.Argv(t)[0], "-test.run=^TestWatchedHost$", address)...)
	watch.await("answered", 5)
	if _, err := fmt.Sscanf(watch.output(), "host %d listens", &host); err != nil {
		t.Fatalf("%v:\n%s", err, watch.output())
	}
	return watch, host, testprog.Pid(t, filepath.Join(watch.Dir, "worker.pid"))
}

func TestWatchRestartsAHostThatSpins(t *testing.T) {
	t.Parallel()
	// This one is the same program as the worker, but no part of the host's tree.
	bystander := exec.CommandContext(t.Context(), "testprog", "sleep", filepath.Join(t.TempDir(), "pid"))
	if err := bystander.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = bystander.Wait() })
	watch, host, worker := startWatch(t, "--restart")
	if strings.Contains(watch.output(), "stalled") {
		t.Fatalf("HTTP errors counted as a stall:\n%s", watch.output())
	}

	watch.touch("spin")
	watch.await("the host has stalled: 2 probes in a row", 1)
	watch.await(fmt.Sprint("killed process ", host), 1)
	watch.await("listens", 2)
	testprog.Eventually(t, "the stalled tree has gone", func() bool { return !testprog.Alive(host) && !testprog.Alive(worker) })
	if !testprog.Alive(bystander.Process.Pid) {
		t.Error("a process outside the tree was killed")
	}

	watch.touch("exit")
	watch.expectExit(7)
}

func TestWatchOnlyReportsUnlessToldToRestart(t *testing.T) {
	t.Parallel()
	watch, host, worker := startWatch(t)
	watch.touch("spin")
	watch.await(fmt.Sprint("process ", host, " is left running"), 1)
	if !testprog.Alive(host) || !testprog.Alive(worker) {
		t.Error("the host was killed")
	}
	if err := watch.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	testprog.Eventually(t, "the host has gone with its watcher", func() bool { return !testprog.Alive(host) && !testprog.Alive(worker) })
}

func TestWatchObservesAHostThatItDidNotStart(t *testing.T) {
	t.Parallel()
	stalled := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	defer stalled.Close()
	watch := newDesk(t).start("watch", "--url", stalled.URL, "--interval", "1ms", "--timeout", "50ms", "--grace", "0s")
	watch.expectExit(1)
	watch.await("3 probes in a row failed", 1)
}
