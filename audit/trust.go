package audit

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"shellgate/internal/atomicfile"
)

const (
	trustVersion     = 1
	maxTrustFileSize = 16 << 20
	trustLockTimeout = 30 * time.Second
	// maxApprovals bounds what is kept for one repository. The oldest go first.
	maxApprovals = 1000
)

// Trust is what the user has approved in one repository, with its worktrees.
type Trust struct {
	GitDir    string     `json:"git_dir"`
	Approved  time.Time  `json:"approved"`
	Approvals []Approval `json:"approvals"`
}

// Approval is one approved finding. Its value is kept only as a digest.
type Approval struct {
	Key    string `json:"key"`
	Digest string `json:"digest"`
}

type trustFile struct {
	Version      int     `json:"version"`
	Repositories []Trust `json:"repositories"`
}

func (a *Auditor) trustPath() string {
	return filepath.Join(a.launcher.Settings.Paths.Data, "trust.json")
}

// Trusted lists the repositories in which the user has approved something.
func (a *Auditor) Trusted() ([]Trust, error) {
	path := a.trustPath()
	data, err := readFile(path, maxTrustFileSize)
	if absent(err) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("reading the trust file: %w", err)
	}
	var file trustFile
	if err := json.Unmarshal(data, &file); err != nil {
		return nil, fmt.Errorf("the trust file %s is damaged (%w); remove it and run `shellgate trust` again", path, err)
	}
	if file.Version != trustVersion {
		return nil, fmt.Errorf("the trust file %s has version %d, and this shellgate reads version %d; upgrade shellgate",
			path, file.Version, trustVersion)
	}
	return file.Repositories, nil
}

// Trust approves the findings of a report with the values that they had in it,
// so that what the user saw is what is approved.
func (a *Auditor) Trust(ctx context.Context, report *Report) error {
	if report.Status == StatusFailed {
		return errors.New(report.Reason)
	}
	fresh := map[string][]Approval{}
	for _, finding := range report.Findings {
		gitDir := finding.Repository.CommonDir
		if fresh[gitDir] = append(fresh[gitDir], finding.approval()); len(fresh[gitDir]) > maxApprovals {
			return fmt.Errorf("%s has more than %d findings, too many to trust; remove those that you do not need", gitDir, maxApprovals)
		}
	}
	return a.editTrust(ctx, func(all []Trust) []Trust {
		for _, gitDir := range slices.Sorted(maps.Keys(fresh)) {
			at := slices.IndexFunc(all, func(t Trust) bool { return t.GitDir == gitDir })
			if at < 0 {
				at, all = len(all), append(all, Trust{GitDir: gitDir})
			}
			approvals := unique(slices.Concat(fresh[gitDir], all[at].Approvals))
			all[at].Approvals = approvals[:min(len(approvals), maxApprovals)]
			all[at].Approved = time.Now().UTC().Truncate(time.Second)
		}
		return all
	})
}

// Revoke withdraws what was approved in the repository at dir and in those
// inside it, and returns it. It starts no git, so it works on a repository
// that is broken or gone.
func (a *Auditor) Revoke(ctx context.Context, dir string) (revoked []Trust, err error) {
	if dir, err = a.folder(dir); err != nil {
		return nil, err
	}
	roots := []string{dir}
	if _, err := os.Stat(dir); err == nil {
		if layout, err := nearestLayout(dir); err == nil {
			roots = []string{layout.Root(), layout.CommonDir}
		}
	}
	err = a.editTrust(ctx, func(all []Trust) []Trust {
		return slices.DeleteFunc(all, func(t Trust) bool {
			inside := slices.ContainsFunc(roots, func(root string) bool { return Within(t.GitDir, root) })
			if inside {
				revoked = append(revoked, t)
			}
			return inside
		})
	})
	return revoked, err
}

func (a *Auditor) editTrust(ctx context.Context, edit func([]Trust) []Trust) error {
	path := a.trustPath()
	ctx, cancel := context.WithTimeout(ctx, trustLockTimeout)
	defer cancel()
	lock, err := atomicfile.Lock(ctx, path)
	if err != nil {
		return err
	}
	defer lock.Close()

	all, err := a.Trusted()
	if err != nil {
		return err
	}
	data, err := json.MarshalIndent(trustFile{trustVersion, edit(all)}, "", "  ")
	if err != nil {
		return err
	}
	return atomicfile.Write(path, append(data, '\n'), 0o600)
}
