package launch

import (
	"fmt"
	"strings"
	"time"
)

// settleSurvivors deals with the processes that outlive their shell, and lets
// go of the child. They are kept, since an agent starts servers that way,
// unless the settings say otherwise.
func (p *Process) settleSurvivors(held []*stream) {
	settings, resident := p.launcher.Settings.Run, p.launcher.Resident
	survivors, err := p.child.survivors()
	switch {
	case err != nil:
		p.note("could not check for processes left behind: %v", err)
	case len(survivors) == 0 && len(held) > 0:
		p.note("another process still holds the command's output; what it writes from now on is discarded")
	case len(survivors) == 0:
	case settings.KillSurvivors:
		if err := p.child.end(settings.Grace); err != nil {
			p.note("not every process left behind could be ended: %v", err)
		} else {
			p.note("ended %s that outlived the command, as run.kill_survivors says", describeProcesses(survivors))
			survivors, held = nil, nil
		}
	default:
		p.note("left %s running in the background; further output is discarded, so redirect it to a file to keep it", describeProcesses(survivors))
	}
	if resident != nil && len(survivors)+len(held) > 0 {
		resident.keep(p.child, held)
		return
	}
	for _, stream := range held {
		if err := startDrain(stream.pipe); err != nil {
			p.note("nothing reads the %s of the processes left behind, so a write may end them: %v", stream.name, err)
		}
	}
	p.child.release()
	p.child.closePipes()
}

// survivors lists the members that remain once those that are merely on their way out have gone.
func (t *tree) survivors() ([]int, error) {
	const settling = 30 * time.Millisecond
	return awaitNone(settling, t.recentMembers)
}

func describeProcesses(pids []int) string {
	const mostListed = 10
	if len(pids) == 1 {
		return fmt.Sprintf("1 process (pid %d)", pids[0])
	}
	listed := strings.Trim(fmt.Sprint(pids[:min(len(pids), mostListed)]), "[]")
	if len(pids) > mostListed {
		listed += " ..."
	}
	return fmt.Sprintf("%d processes (pids %s)", len(pids), listed)
}
