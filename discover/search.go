package discover

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"strings"
	"time"
)

// Source says how a program was found.
type Source string

// The sources.
const (
	SourceSetting     Source = "setting"
	SourceCandidates  Source = "candidates"
	SourceRegistry    Source = "registry"
	SourceStandard    Source = "standard-location"
	SourceMSYS2       Source = "msys2"
	SourceCygwin      Source = "cygwin"
	SourceGitOnPath   Source = "git-on-path"
	SourceScoop       Source = "scoop"
	SourceOtherDrive  Source = "other-drive"
	SourcePath        Source = "path"
	SourceComSpec     Source = "comspec"
	SourceWindowsRoot Source = "system-root"
)

// installed reports whether the source is a place where installers put
// programs. A project cannot plant one there, even if an agent works in /usr.
func (s Source) installed() bool {
	switch s {
	case SourceRegistry, SourceStandard, SourceMSYS2, SourceCygwin, SourceWindowsRoot:
		return true
	default:
		return false
	}
}

// Candidate is a place where a program was looked for.
type Candidate struct {
	Path   string `json:"path"`
	Source Source `json:"source"`
	Reason string `json:"reason"` // why it cannot be used; empty if it can
}

// NotFoundError lists each place that was tried.
type NotFoundError struct {
	Program string
	Tried   []Candidate
	Advice  string
}

func (e *NotFoundError) Error() string {
	var message strings.Builder
	fmt.Fprintf(&message, "no usable %s was found; %s", e.Program, e.Advice)
	for _, tried := range e.Tried {
		fmt.Fprintf(&message, "\n  %s: %s", tried.Path, tried.Reason)
	}
	return message.String()
}

// ReasonWSL is why WSL's bash.exe is never used.
const ReasonWSL = "this is the WSL launcher, which runs commands in another system with other files and tools"

const reasonMissing = "does not exist"

// judge says whether the program at path may be used.
func (m Machine) judge(path string, source Source) Candidate {
	candidate := Candidate{Path: path, Source: source}
	info, err := m.System.Stat(path)
	switch {
	case m.IsWSLLauncher(path):
		candidate.Reason = ReasonWSL
	case errors.Is(err, fs.ErrNotExist):
		candidate.Reason = reasonMissing
	case err != nil:
		candidate.Reason = err.Error()
	case info.IsDir():
		candidate.Reason = "is a folder"
	case !m.Windows() && info.Mode()&0o111 == 0:
		candidate.Reason = "is not executable"
	case !source.installed() && m.Within(path, m.Workspace):
		candidate.Reason = "lies in the workspace " + m.Workspace + ", where the project could have planted it"
	}
	return candidate
}

// IsWSLLauncher reports whether path names one of the bash.exe stubs that start WSL.
func (m Machine) IsWSLLauncher(path string) bool {
	if !m.Windows() {
		return false
	}
	switch strings.ToLower(m.Base(m.Parent(path))) {
	case "system32", "syswow64", "sysnative", "windowsapps":
		name := strings.TrimSuffix(strings.ToLower(m.Base(path)), ".exe")
		return name == "bash" || name == "wsl"
	default:
		return false
	}
}

// onPath yields each file called name on PATH. Relative entries are skipped:
// they would let the working directory choose the program.
func (m Machine) onPath(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, dir := range m.PathEntries() {
			if path := m.Join(dir, name); m.IsAbs(dir) && m.IsFile(path) && !yield(path) {
				return
			}
		}
	}
}

// search is the ordered candidates for one program.
type search iter.Seq[Candidate]

// places judges each path.
func (m Machine) places(source Source, paths ...string) search {
	return func(yield func(Candidate) bool) {
		for _, path := range paths {
			if m.IsAbs(path) && !yield(m.judge(path, source)) {
				return
			}
		}
	}
}

func (m Machine) pathSearch(name string) search {
	return func(yield func(Candidate) bool) {
		for path := range m.onPath(name) {
			if !yield(m.judge(path, SourcePath)) {
				return
			}
		}
	}
}

func inOrder(searches ...search) search {
	return func(yield func(Candidate) bool) {
		for _, search := range searches {
			for candidate := range search {
				if !yield(candidate) {
					return
				}
			}
		}
	}
}

// collect runs a search, to its end or to the first usable candidate. A look-up
// on a dead network drive can block for minutes, hence the goroutine.
func (m Machine) collect(candidates search, timeout time.Duration, all bool) ([]Candidate, error) {
	done := make(chan []Candidate, 1)
	go func() {
		var tried []Candidate
		seen := map[string]bool{}
		for candidate := range candidates {
			if key := m.pathKey(candidate.Path); !seen[key] || candidate.Reason == "" && !all {
				seen[key] = true
				tried = append(tried, candidate)
			}
			if candidate.Reason == "" && !all {
				break
			}
		}
		done <- tried
	}()
	timer := time.NewTimer(timeout)
	defer timer.Stop()
	select {
	case tried := <-done:
		return tried, nil
	case <-timer.C:
		return nil, fmt.Errorf("the search took longer than %s; take unreachable network folders off PATH, or raise shell.discover_timeout", timeout)
	}
}

// first returns the first usable candidate, or a *NotFoundError that carries advice.
func (m Machine) first(program string, candidates search, timeout time.Duration, advice string) (Candidate, error) {
	tried, err := m.collect(candidates, timeout, false)
	if err != nil {
		return Candidate{}, fmt.Errorf("find %s: %w", program, err)
	}
	if len(tried) == 0 || tried[len(tried)-1].Reason != "" {
		return Candidate{}, &NotFoundError{Program: program, Tried: tried, Advice: advice}
	}
	return tried[len(tried)-1], nil
}
