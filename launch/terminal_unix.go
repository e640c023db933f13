//go:build unix

package launch

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// A console is our side of a pseudoterminal.
type console struct {
	output *os.File // and input
	shell  int
}

func startOnConsole(c command) (*console, *tree, error) {
	blocking, device, err := pty.Open()
	if err != nil {
		return nil, nil, err
	}
	defer closeFiles(blocking, device)
	if err := pty.Setsize(blocking, &pty.Winsize{Rows: screenRows, Cols: screenColumns}); err != nil {
		return nil, nil, err
	}
	master, err := withDeadlines(blocking)
	if err != nil {
		return nil, nil, err
	}
	c.stdio, c.terminal = [3]*os.File{device, device, device}, 1
	started, err := startTree(c)
	if err != nil {
		closeFiles(master)
		return nil, nil, err
	}
	return &console{master, started.pid}, started, nil
}

// withDeadlines returns a copy of a file whose reads and writes can time out.
func withDeadlines(file *os.File) (*os.File, error) {
	fd, err := unix.FcntlInt(file.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, os.NewSyscallError("fcntl", err)
	}
	if err := unix.SetNonblock(fd, true); err != nil {
		return nil, errors.Join(os.NewSyscallError("fcntl", err), unix.Close(fd))
	}
	return os.NewFile(uintptr(fd), file.Name()), nil
}

func (c *console) send(keys string) error {
	const patience = 5 * time.Second
	if err := c.output.SetWriteDeadline(time.Now().Add(patience)); err != nil {
		return err
	}
	if n, err := c.output.WriteString(keys); err != nil {
		return fmt.Errorf("the terminal took only %d of %d bytes of input: %w; interrupt the command, or close the terminal", n, len(keys), err)
	}
	return nil
}

// tellCursor answers a query, for which .NET programs wait without end. A program that means to
// read the answer has left line mode. Any other query is a file being shown, and an answer would
// spoil the next command.
func (c *console) tellCursor(row, column int) {
	if connection, err := c.output.SyscallConn(); err == nil { // else it is closed already
		_ = connection.Control(func(fd uintptr) {
			if modes, err := unix.IoctlGetTermios(int(fd), getModes); err == nil && modes.Lflag&unix.ICANON == 0 {
				_, _ = unix.Write(int(fd), fmt.Appendf(nil, "\x1b[%d;%dR", row, column)) // fails rather than waits if nobody reads
			}
		})
	}
}

// hangUp tells the shell, which ignores SIGTERM, to go. Reads end soon after, even if
// a process that is not ours to end keeps the terminal open.
func (c *console) hangUp() {
	_ = unix.Kill(-c.shell, unix.SIGHUP)                      // fails if it has gone already
	_ = c.output.SetReadDeadline(time.Now().Add(time.Second)) // the file is open, and has deadlines
}

func (c *console) close() { closeFiles(c.output) }
