// Package verify proves shellgate's protections on the machine it runs on.
//
// Each check is an experiment in a throwaway folder with a home of its own.
// The control shows that the harm happens without the protection. The
// treatment shows that it does not happen through the code that the commands
// use, and that the command still gave the right result or was refused for the
// right reason. A check whose control shows no harm never passes.
package verify

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"

	"shellgate/discover"
	"shellgate/internal/config"
)

// Options describe a run.
type Options struct {
	Machine discover.Machine
	// Settings say where the shells are, and are searched for protections that
	// are switched off. The checks themselves use the defaults.
	Settings *config.Settings
	// Executable is a program that answers [HelperCommand].
	Executable string

	Select  []Selector // none means every check
	Require []Selector // checks that fail if they are skipped; they are selected too
	Keep    bool       // leave the fixtures on disk

	// Progress, if set, is called after each check, one call at a time.
	Progress func(done, total int, check Check)
}

func experiments() []experiment {
	return slices.Concat(
		group("config-audit", configAudit()),
		group("driver-hardening", driverHardening()),
		group("nul-device", nulDevice()),
		group("transport", transport()),
		group("process-tree", processTree()),
		group("guard", guarding()),
		group("proxy", proxying()),
	)
}

func group(name string, members []experiment) []experiment {
	for i := range members {
		members[i].group = name
	}
	return members
}

// Run performs the chosen checks. If ctx ends first, it cleans up and returns the cause.
// If only the cleaning up fails, it returns the report along with the error.
func Run(ctx context.Context, opts Options) (*Report, error) {
	start := time.Now()
	if _, err := choose(opts.Require); err != nil {
		return nil, err
	}
	if len(opts.Select) > 0 {
		opts.Select = slices.Concat(opts.Select, opts.Require)
	}
	chosen, err := choose(opts.Select)
	if err != nil {
		return nil, err
	}
	s, err := openSite(ctx, opts)
	if err != nil {
		return nil, err
	}
	report := &Report{Platform: runtime.GOOS + "/" + runtime.GOARCH, SwitchedOff: weakenings(opts.Settings, opts.Machine.Env)}
	var survey sync.WaitGroup
	survey.Go(func() { report.Programs = s.programs(ctx) })
	report.Checks = performAll(ctx, s, chosen, opts)
	survey.Wait()

	if opts.Keep {
		report.Fixtures = s.root
	} else if err = s.remove(); err != nil {
		err = fmt.Errorf("remove the fixtures: %w; delete %s yourself", err, s.root)
	}
	if ctx.Err() != nil {
		if opts.Keep {
			err = fmt.Errorf("the fixtures are kept in %s", s.root)
		}
		return nil, errors.Join(fmt.Errorf("stopped before a verdict: %w", context.Cause(ctx)), err)
	}
	report.Verdict, report.DurationMS = verdict(report.Checks), time.Since(start).Milliseconds()
	return report, err
}

// performAll gives each group its own workers, since some groups mostly wait.
func performAll(ctx context.Context, s *site, chosen []experiment, opts Options) []Check {
	var (
		checks  = make([]Check, len(chosen))
		workers = map[string]chan struct{}{}
		running sync.WaitGroup
		mu      sync.Mutex
		done    int
	)
	for i, e := range chosen {
		if workers[e.group] == nil {
			workers[e.group] = make(chan struct{}, min(2*runtime.GOMAXPROCS(0), 16))
		}
		slots := workers[e.group]
		running.Go(func() {
			slots <- struct{}{}
			defer func() { <-slots }()
			if ctx.Err() != nil {
				return
			}
			check := e.perform(ctx, s)
			if check.Status == Skip && anyMatches(opts.Require, check.ID) {
				check.Status, check.Reason = Fail, "required, but "+check.Reason
			}
			mu.Lock()
			defer mu.Unlock()
			checks[i] = check
			if done++; opts.Progress != nil {
				opts.Progress(done, len(chosen), check)
			}
		})
	}
	running.Wait()
	return checks
}
