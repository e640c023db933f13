package launch

import (
	"fmt"
	"time"
)

// A tree is a process with all its descendants, however they detach. Each
// system gives it these methods:
//
//	wait           reaps the first process; called once
//	members        lists the living
//	recentMembers  the same, but may favour speed just after a short command
//	wake           says that the first process, so far the only one, is about to work
//	askToEnd       signals politely, and reports whether it could
//	force          kills
//	guard          makes sure that the tree dies if shellgate is killed
//	detach         prepares the tree for being kept long after wait
//	release        lets the members live on untracked; called last

// exitStatus is how a process ended: with a code, or else by a signal.
type exitStatus struct {
	code, signal int
	native       int // the system's own figure
}

// end ends every member: politely, then by force once grace has passed.
func (t *tree) end(grace time.Duration) error {
	if grace > 0 && t.askToEnd() {
		if left, err := awaitNone(grace, t.members); err == nil && len(left) == 0 {
			return nil
		}
	}
	const patience = 5 * time.Second
	left, err := awaitNone(patience, func() ([]int, error) {
		if err := t.force(); err != nil { // each round, for what was forked during the last
			return nil, err
		}
		return t.members()
	})
	if len(left) > 0 {
		return fmt.Errorf("%s would not end", describeProcesses(left))
	}
	return err
}

// awaitNone polls until list returns nothing or time is up, and returns its last answer.
func awaitNone(patience time.Duration, list func() ([]int, error)) ([]int, error) {
	const longestPause = 25 * time.Millisecond
	deadline := time.Now().Add(patience)
	for pause := time.Millisecond; ; pause = min(2*pause, longestPause) {
		pids, err := list()
		if err != nil || len(pids) == 0 || time.Now().After(deadline) {
			return pids, err
		}
		time.Sleep(pause)
	}
}
