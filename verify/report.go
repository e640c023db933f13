package verify

// Status is the outcome of one check, or of all of them.
type Status string

const (
	// Pass means that the harm happened without the protection, and that with
	// it the command gave the right result or was refused for the right reason.
	Pass Status = "pass"
	// Fail means that the control showed the harm and the protection did not hold.
	Fail Status = "fail"
	// Inconclusive means that the experiment could not be set up or that its
	// control showed no harm, so the absence of harm would prove nothing.
	Inconclusive Status = "inconclusive"
	// Skip means that this platform or this git lacks what the check is about.
	Skip Status = "skip"
)

// ID names a check. Names consist of segments joined by slashes.
type ID struct {
	Group string `json:"group"`
	Name  string `json:"name"`
}

func (id ID) String() string { return id.Group + "/" + id.Name }

// Check is the result of one experiment.
type Check struct {
	ID
	Status     Status `json:"status"`
	Control    string `json:"control"`   // what happened without the protection
	Treatment  string `json:"treatment"` // what happened with it
	Reason     string `json:"reason"`    // why the status is not pass
	DurationMS int64  `json:"duration_ms"`
}

// Program is a git or a shell that the checks ran against.
type Program struct {
	Name    string `json:"name"`
	Path    string `json:"path"`
	Version string `json:"version"`
}

// Weakening is a setting of the user's that switches a protection off.
// The checks run with default settings, so they do not speak for it.
type Weakening struct {
	Setting string `json:"setting"`
	Effect  string `json:"effect"`
}

// Report is the result of a run.
type Report struct {
	Verdict     Status      `json:"verdict"` // never skip
	Platform    string      `json:"platform"`
	Programs    []Program   `json:"programs"`
	SwitchedOff []Weakening `json:"switched_off"`
	Checks      []Check     `json:"checks"`
	Fixtures    string      `json:"fixtures,omitempty"` // the folder, if it was kept
	DurationMS  int64       `json:"duration_ms"`
}

// Count returns the number of checks that have the status.
func Count(checks []Check, status Status) int {
	n := 0
	for _, check := range checks {
		if check.Status == status {
			n++
		}
	}
	return n
}

func verdict(checks []Check) Status {
	switch {
	case Count(checks, Fail) > 0:
		return Fail
	case Count(checks, Inconclusive) > 0, Count(checks, Pass) == 0:
		return Inconclusive
	}
	return Pass
}
