package launch

import (
	"fmt"
	"os"
	"os/signal"
)

func become(c command) (int, error) {
	// bash shares the console and gets Ctrl-C itself. signal.Ignore would let Windows end us.
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)

	started, err := startTree(c)
	if err != nil {
		return 0, fmt.Errorf("start %s: %w", c.path, err)
	}
	defer started.release()
	status, err := started.wait()
	if status.signal != 0 {
		return 128 + status.signal, err
	}
	return status.code, err
}
