package audit

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
)

// Scan audits every repository under request.Dir, in parallel, and returns the
// reports in the order of their paths. It follows no links. A folder that
// cannot be read is a failed report. Progress, if not nil, is called after
// each repository, by one goroutine at a time.
func (a *Auditor) Scan(ctx context.Context, request Request, progress func(done int, report *Report)) []*Report {
	var (
		reports []*Report
		mutex   sync.Mutex
		workers errgroup.Group
	)
	collect := func(report *Report) {
		mutex.Lock()
		defer mutex.Unlock()
		if reports = append(reports, report); progress != nil {
			progress(len(reports), report)
		}
	}
	// Each audit mostly waits for a git process.
	workers.SetLimit(2 * runtime.GOMAXPROCS(0))
	root, err := a.folder(request.Dir)
	if err != nil {
		return []*Report{failedReport(root, err)}
	}
	findRepositories(ctx, root, func(dir string, err error) {
		if err != nil {
			collect(failedReport(dir, err))
			return
		}
		workers.Go(func() error {
			collect(a.Audit(ctx, Request{Dir: dir, NoCache: request.NoCache, Allow: request.Allow, memoryOnly: true}))
			return nil
		})
	})
	_ = workers.Wait() // a failure is a report
	if len(reports) == 0 {
		return []*Report{a.Audit(ctx, request)}
	}
	slices.SortFunc(reports, func(a, b *Report) int { return strings.Compare(a.Path, b.Path) })
	return reports
}

func findRepositories(ctx context.Context, root string, visit func(dir string, err error)) {
	for pending := []string{root}; len(pending) > 0; {
		dir := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if err := ctx.Err(); err != nil {
			visit(dir, err)
			return
		}
		entries, err := os.ReadDir(dir)
		if err != nil {
			visit(dir, err)
			continue
		}
		if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return isDotGit(e) || e.Name() == "HEAD" }) {
			layout, found, err := layoutAt(dir)
			if found || err != nil {
				visit(dir, err)
			}
			if found && layout.WorkTree == "" {
				continue
			}
		}
		for _, entry := range entries {
			if entry.IsDir() && !isDotGit(entry) {
				pending = append(pending, filepath.Join(dir, entry.Name()))
			}
		}
	}
}

func isDotGit(entry fs.DirEntry) bool { return strings.EqualFold(entry.Name(), ".git") }
