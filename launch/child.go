package launch

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/mattn/go-isatty"
)

// child is a started process tree, and our ends of its output pipes.
type child struct {
	*tree
	stdout, stderr *os.File // stderr is nil if it shares stdout's pipe
	cleanups       []func()
}

// startChild starts a command on pipes of our own. The child never gets the
// caller's: a daemon that it left behind would keep them open.
func startChild(c command, options Options) (_ *child, err error) {
	started := &child{}
	defer func() {
		if options.Stdin == nil || c.stdio[0] != options.Stdin {
			closeFiles(c.stdio[0])
		}
		closeFiles(c.stdio[1:]...)
		if err != nil {
			started.closePipes()
		}
	}()
	if c.stdio[0], err = openStdin(options.Stdin); err != nil {
		return nil, fmt.Errorf("make the standard input: %w", err)
	}
	if started.stdout, c.stdio[1], err = os.Pipe(); err != nil {
		return nil, fmt.Errorf("make a pipe: %w", err)
	}
	c.stdio[2] = c.stdio[1]
	if !options.mergesOutput() {
		if started.stderr, c.stdio[2], err = os.Pipe(); err != nil {
			return nil, fmt.Errorf("make a pipe: %w", err)
		}
	}
	if started.tree, err = startTree(c); err != nil {
		return nil, fmt.Errorf("start %s in %s: %w; run `shellgate doctor`", c.path, c.dir, err)
	}
	return started, nil
}

func (o Options) mergesOutput() bool { return o.Stdout != nil && o.Stdout == o.Stderr }

// openStdin passes a file on as it is, and feeds anything else through a pipe.
// A terminal is fed too, since the child is not attached to it.
func openStdin(input io.Reader) (*os.File, error) {
	if file, ok := input.(*os.File); ok && !isatty.IsTerminal(file.Fd()) {
		return file, nil
	}
	if input == nil {
		// Programs such as rg search a piped stdin even if it is empty, so a pipe is
		// only for the machine whose null device is broken.
		if null, err := os.Open(os.DevNull); err == nil {
			return null, nil
		}
		input = io.MultiReader()
	}
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	go func() {
		defer writer.Close()
		_, _ = io.Copy(writer, input) // a child need not read all of its input
	}()
	return reader, nil
}

func (c *child) closePipes() { closeFiles(c.stdout, c.stderr) }

func (c *child) cleanUp() {
	for _, cleanup := range c.cleanups {
		cleanup()
	}
}

// discard ends a child whose result nobody wants.
func (c *child) discard() error {
	err := c.end(0)
	_, waitErr := c.wait()
	c.release()
	c.closePipes()
	c.cleanUp()
	return errors.Join(err, waitErr)
}

// closeFiles is for pipes and files that hold no unwritten data. Nil and closed files are fine.
func closeFiles(files ...*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}
