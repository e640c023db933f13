//go:build unix

package launch

import (
	"fmt"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

func become(c command) (int, error) {
	for _, script := range c.extra { // a duplicate stays open across exec, and displaces none of the caller's
		fd, err := unix.FcntlInt(script.Fd(), unix.F_DUPFD, firstExtra)
		if err != nil {
			return 0, fmt.Errorf("pass the script on: %w", err)
		}
		c.env = c.env.With(scriptVariable, strconv.Itoa(fd))
	}
	return 0, fmt.Errorf("start %s: %w", c.path, syscall.Exec(c.path, c.argv, c.env.Entries()))
}
