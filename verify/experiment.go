package verify

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"
)

// armTimeout only ends an arm that hangs; no result depends on speed.
const armTimeout = 2 * time.Minute

// An experiment tests one protection. Each arm gets a fresh lab, which the
// same function prepares, so the arms differ in the protection alone.
type experiment struct {
	group, name string
	needs       []need
	prepare     func(*lab) // may be nil
	control     arm        // succeeds if the harm happens
	treatment   arm        // succeeds if it does not, and the outcome is right
}

// An arm describes what it saw, or returns an error if that was not the expected thing.
type arm func(*lab) (seen string, err error)

// A fixtureError is a fault in setting an arm up: it says nothing about the protection.
type fixtureError struct{ error }

func (e experiment) id() ID { return ID{Group: e.group, Name: e.name} }

// folder holds the labs of both arms.
func (e experiment) folder() string {
	return filepath.Join(e.group, strings.ReplaceAll(e.name, "/", "_"))
}

func (e experiment) lacking(s *site) string {
	for _, need := range e.needs {
		if lacking := need(s); lacking != "" {
			return lacking
		}
	}
	return ""
}

func (e experiment) perform(ctx context.Context, s *site) Check {
	check := Check{ID: e.id()}
	if lacking := e.lacking(s); lacking != "" {
		check.Status, check.Reason = Skip, lacking
		return check
	}
	start := time.Now()
	e.compare(ctx, s, &check)
	check.DurationMS = time.Since(start).Milliseconds()
	return check
}

func (e experiment) compare(ctx context.Context, s *site, check *Check) {
	var err error
	if check.Control, err = e.observe(ctx, s, "control", e.control); err != nil {
		check.Status, check.Reason = Inconclusive, err.Error()
		check.Control, check.Treatment = "no harm shown", "not run"
		return
	}
	check.Treatment, err = e.observe(ctx, s, "treatment", e.treatment)
	switch {
	case err == nil:
		check.Status = Pass
	case errors.As(err, new(fixtureError)):
		check.Status, check.Treatment, check.Reason = Inconclusive, "not run", err.Error()
	default:
		check.Status, check.Treatment, check.Reason = Fail, "did not hold", err.Error()
	}
}

func (e experiment) observe(ctx context.Context, s *site, name string, run arm) (seen string, err error) {
	ctx, cancel := context.WithTimeout(ctx, armTimeout)
	defer cancel()
	l := newLab(ctx, s, filepath.Join(s.root, e.folder(), name))
	defer l.close()
	if e.prepare != nil {
		e.prepare(l)
	}
	if l.err == nil {
		seen, err = run(l)
	}
	switch {
	case l.err != nil:
		return "", fixtureError{fmt.Errorf("setting up the %s: %w", name, l.err)}
	case ctx.Err() != nil:
		return "", fmt.Errorf("%s: no end within %v", name, armTimeout)
	case err != nil:
		return "", fmt.Errorf("%s: %w", name, err)
	}
	return seen, nil
}
