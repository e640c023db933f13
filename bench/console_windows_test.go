package bench

import (
	"fmt"

	"golang.org/x/sys/windows"
)

// haveConsole gives the benchmarks a console, as a host has. Under Wine they start without
// one; shellgate then pays for a hidden one, and Wine spares the others the window that Windows would open.
func haveConsole() error {
	if _, err := windows.GetConsoleCP(); err == nil {
		return nil
	}
	kernel := windows.NewLazySystemDLL("kernel32.dll")
	for _, name := range []string{"FreeConsole", "AllocConsole"} {
		if ok, _, err := kernel.NewProc(name).Call(); ok == 0 {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}
