package launch

import "golang.org/x/sys/unix"

// getModes is the ioctl behind tcgetattr.
const getModes = unix.TIOCGETA
