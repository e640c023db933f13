package launch

import (
	"errors"
	"fmt"
	"os"
	"os/signal"

	"golang.org/x/sys/windows"

	"shellgate/internal/charset"
)

const consoleHelper = helperPrefix + "console"

// A console is our side of a ConPTY.
type console struct {
	input, output *os.File
	handle        windows.Handle
	hungUp        chan struct{}
}

func startOnConsole(c command) (*console, *tree, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, nil, err
	}
	opened, err := openConsole()
	if err != nil {
		return nil, nil, err
	}
	c.argv = append([]string{self, consoleHelper, c.path}, c.argv[1:]...)
	c.path, c.msys, c.terminal = self, false, uintptr(opened.handle)
	started, err := startTree(c)
	if err != nil {
		opened.hangUp()
		opened.close()
		return nil, nil, err
	}
	return opened, started, nil
}

func openConsole() (*console, error) {
	keys, input, inputErr := os.Pipe()
	output, text, outputErr := os.Pipe()
	defer closeFiles(keys, text)
	c := &console{input: input, output: output, hungUp: make(chan struct{})}
	err := errors.Join(inputErr, outputErr)
	if err == nil {
		size := windows.Coord{X: screenColumns, Y: screenRows}
		err = os.NewSyscallError("CreatePseudoConsole", windows.CreatePseudoConsole(size, windows.Handle(keys.Fd()), windows.Handle(text.Fd()), 0, &c.handle))
	}
	if err != nil {
		closeFiles(input, output)
		return nil, err
	}
	return c, nil
}

func (c *console) send(keys string) error {
	if _, err := c.input.WriteString(keys); err != nil {
		return fmt.Errorf("type into the terminal: %w; close it, and open another", err)
	}
	return nil
}

// tellCursor has nothing to do, since ConPTY answers such queries itself.
func (*console) tellCursor(_, _ int) {}

// hangUp closes the console, which tells its processes to go and then ends the output.
// That call can block until they have gone, so it is not waited for here.
func (c *console) hangUp() {
	go func() {
		defer close(c.hungUp)
		windows.ClosePseudoConsole(c.handle)
	}()
}

func (c *console) close() {
	closeFiles(c.input, c.output)
	<-c.hungUp
}

// runSystemHelper serves the helpers that only this system has.
func runSystemHelper(name string, args []string) (int, error) {
	if name != consoleHelper || len(args) == 0 {
		return 0, errNoSuchHelper
	}
	return runOnConsole(args)
}

// runOnConsole does for a shell what can only be done from inside its console: it opens
// the standard handles, chooses UTF-8, and undoes an inherited deafness to Ctrl-C.
func runOnConsole(argv []string) (int, error) {
	input, inputErr := os.OpenFile("CONIN$", os.O_RDWR, 0)
	output, outputErr := os.OpenFile("CONOUT$", os.O_RDWR, 0)
	defer closeFiles(input, output)
	err := errors.Join(inputErr, outputErr, windows.SetConsoleCP(charset.UTF8CodePage), windows.SetConsoleOutputCP(charset.UTF8CodePage))
	if err != nil {
		return 0, fmt.Errorf("open the console: %w", err)
	}
	if done, _, err := windows.NewLazySystemDLL("kernel32.dll").NewProc("SetConsoleCtrlHandler").Call(0, 0); done == 0 {
		return 0, os.NewSyscallError("SetConsoleCtrlHandler", err)
	}
	signal.Notify(make(chan os.Signal, 1), os.Interrupt) // it is for the shell, not for us
	shell, err := os.StartProcess(argv[0], argv, &os.ProcAttr{Files: []*os.File{input, output, output}})
	if err != nil {
		return 0, err
	}
	state, err := shell.Wait()
	if err != nil {
		return 0, err
	}
	return state.ExitCode(), nil
}
