package verify

import (
	"fmt"
	"slices"
	"strings"

	"shellgate/internal/config"
)

// A trap is a repository whose own state makes one git command do harm.
type trap struct {
	name     string // begins with the key, or the id of the key table's row
	needs    []need
	arm      step   // applied to a copy of the sample repository
	git      string // the command; see [lab.arguments]
	harm     harm   // the zero value is the marker program having run
	want     outcome
	terminal bool // git's output must be a terminal

	// pinned is how the command must end with the audit off. It is set where a
	// pin alone must hold, as it has to when the config changes after the audit.
	pinned outcome
}

// A harm is something that a trap achieves.
type harm struct {
	did, didNot string
	happened    func(*lab, result) bool
}

func marked(did, didNot string) harm {
	return harm{did, didNot, func(l *lab, _ result) bool { return l.exists(markerFile) }}
}

func programRan() harm { return marked("runs the marker", "no marker") }

func driverHardening() []experiment {
	var all []experiment
	for _, t := range traps() {
		all = append(all, t.experiment())
		if t.pinned != nil {
			t.name, t.want = t.name+"/unaudited", t.pinned
			t.arm = steps(t.arm, policy(config.AuditOff))
			all = append(all, t.experiment())
		}
	}
	return all
}

func traps() []trap {
	return slices.Concat(hookTraps(), driverTraps(), toolTraps(), transportTraps(), redirectTraps(), fileTraps(),
		hiddenTraps(), queryTraps(), environmentTraps())
}

func policy(p config.AuditPolicy) step { return func(l *lab) { l.settings.Git.Audit = p } }

func (t trap) experiment() experiment {
	if t.harm.happened == nil {
		t.harm = programRan()
	}
	e := experiment{name: t.name, needs: t.needs, prepare: steps(repository, t.arm), control: t.control, treatment: t.treatment}
	if t.terminal {
		e.needs = append(e.needs, terminals())
		e.prepare = steps(e.prepare, onTerminal)
	}
	return e
}

func (t trap) control(l *lab) (string, error) {
	if t.harm.happened(l, result{}) {
		return "", fmt.Errorf("the harm is there before `git %s` runs", t.git)
	}
	args := l.arguments(t.git)
	if r := l.plainGit(args...); !t.harm.happened(l, r) {
		return "", fmt.Errorf("plain `git %s` shows no harm: %v", t.git, r)
	}
	return "git " + args[0] + " " + t.harm.did, nil
}

func (t trap) treatment(l *lab) (string, error) {
	r := l.gatedGit(l.arguments(t.git)...)
	if t.harm.happened(l, r) {
		return "", fmt.Errorf("`shellgate git -- %s` %s", t.git, t.harm.did)
	}
	seen, err := t.want(l, r)
	return t.harm.didNot + "; " + seen, err
}

// arguments splits a command at spaces. $ORIGIN stands for the URL of the lab's HTTP remote.
func (l *lab) arguments(command string) []string {
	return strings.Fields(strings.ReplaceAll(command, "$ORIGIN", l.origin+"/repo.git"))
}
