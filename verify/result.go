package verify

import (
	"fmt"
	"strings"
)

// A result is how a command ended, whoever started it.
type result struct {
	ending         ending
	code           int
	stdout, stderr string
	reason         string
}

type ending int

const (
	unfinished ending = iota // it could not start, or was ended
	exited
	declined // shellgate refused it, or wants an approval
)

func (r result) succeeded() bool { return r.ending == exited && r.code == 0 }
func (r result) failed() bool    { return r.ending == exited && r.code != 0 }
func (r result) refused() bool   { return r.ending == declined }

func (r result) String() string {
	switch r.ending {
	case declined:
		return "it was refused: " + r.reason
	case exited:
		text := fmt.Sprintf("it exited %d with the output %s", r.code, excerpt(r.stdout))
		if r.stderr != "" {
			text += " and the message " + excerpt(r.stderr)
		}
		return text
	default:
		return "it did not finish: " + r.reason
	}
}

func excerpt(text string) string { return fmt.Sprintf("%.300q", strings.TrimSpace(text)) }
