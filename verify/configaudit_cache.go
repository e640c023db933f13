package verify

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"shellgate/audit"
)

// inert takes the place of core.fsmonitor, letter for letter, until an edit arms it.
const inert = "cure.fsmonitor"

func cacheExperiments() []experiment {
	arm := func(path string) step {
		return func(l *lab) { l.write(path, strings.Replace(l.read(path), "[cure]", "[core]", 1)) }
	}
	const included = ".git/included"
	return []experiment{
		staleCache("disguised-edit", steps(set(inert, marker), backdated), steps(arm(".git/config"), backdated)),
		staleCache("edited-include", steps(set("include.path", "included"), setIn(included, inert, marker)), arm(included)),
		staleCache("new-include", set("include.path", "included"), setIn(included, fsmonitor, marker)),
		{name: "cache/expiry", prepare: repository, control: outlivesShortTTL, treatment: expires},
	}
}

func backdated(l *lab) { l.ok(os.Chtimes(l.path(".git/config"), longAgo(), longAgo())) }

// staleCache is a change that a cache keyed on the size and time of .git/config would miss.
func staleCache(name string, before, change step) experiment {
	return experiment{
		name:    "cache/" + name,
		prepare: steps(repository, before),
		control: func(l *lab) (string, error) {
			stamp := l.naiveStamp()
			change(l)
			if l.naiveStamp() != stamp {
				return "", errors.New("the size or time of .git/config shows the change")
			}
			return "same size and time, yet it runs", l.statusRunsMarker()
		},
		treatment: func(l *lab) (string, error) {
			if err := l.warmCache(); err != nil {
				return "", err
			}
			change(l)
			_, err := findsMonitor(l)
			return "cached as clean, then found", err
		},
	}
}

func (l *lab) naiveStamp() string {
	info, err := os.Stat(l.path(".git/config"))
	if !l.ok(err) {
		return ""
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
}

// warmCache audits until the answer comes from the cache, which does not take files that were only just written.
func (l *lab) warmCache() error {
	l.settings.Git.AuditTTL = time.Hour
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); {
		l.pause(50 * time.Millisecond)
		report := l.audit()
		if report.Status != audit.StatusClean {
			return fmt.Errorf("want a clean audit before the change, but %s", summary(report))
		}
		if report.Cached {
			return nil
		}
	}
	return errors.New("the audit is never cached")
}

func (l *lab) pause(d time.Duration) {
	select {
	case <-time.After(d):
	case <-l.ctx.Done():
	}
}

const shortTTL = 100 * time.Millisecond

// cachedAfterWait reports whether an entry older than shortTTL is served under the given limit.
func (l *lab) cachedAfterWait(ttl time.Duration) (bool, error) {
	if err := l.warmCache(); err != nil {
		return false, err
	}
	l.pause(shortTTL)
	l.settings.Git.AuditTTL = ttl
	report := l.audit()
	if report.Status != audit.StatusClean {
		return false, fmt.Errorf("want a clean audit, but %s", summary(report))
	}
	return report.Cached, nil
}

func outlivesShortTTL(l *lab) (string, error) {
	cached, err := l.cachedAfterWait(time.Hour)
	if err == nil && !cached {
		err = errors.New("the entry is gone even without a short git.audit_ttl")
	}
	return "an old entry is served", err
}

func expires(l *lab) (string, error) {
	cached, err := l.cachedAfterWait(shortTTL)
	if err == nil && cached {
		err = errors.New("the entry is served past git.audit_ttl")
	}
	return "read again after git.audit_ttl", err
}
