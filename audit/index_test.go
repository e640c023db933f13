package audit_test

import (
	"strings"
	"testing"

	"shellgate/audit/internal/fixture"
)

func TestGitlinksAreFoundInEveryIndexFormat(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		hash    string
		convert []string
	}{
		"version 2": {"sha1", []string{"update-index", "--index-version=2"}},
		"version 3": {"sha1", []string{"update-index", "--skip-worktree", "file"}},
		"version 4": {"sha1", []string{"update-index", "--index-version=4"}},
		"sha256":    {"sha256", []string{"update-index", "--index-version=4"}},
		"split":     {"sha1", []string{"update-index", "--split-index"}},
		"sparse":    {"sha1", []string{"sparse-checkout", "set", "--sparse-index", "lib"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := fixture.New(t)
			w.Env = w.Env.With("GIT_DEFAULT_HASH", c.hash)
			for length := range 9 { // every amount of padding
				w.Write("r/docs/"+strings.Repeat("a", length+1), "")
			}
			w.Repo("r/lib/sub")
			w.Repo("r")
			// Version 4 needs two bytes to say how much of this name the next one drops.
			w.Git("r", "update-index", "--add", "--cacheinfo", "100644,"+w.Git("r", "rev-parse", ":file")+",g"+strings.Repeat("x", 150))
			w.Git("r", c.convert...)
			w.Append("r/lib/sub/.git/config", armed)
			wantFindings(t, w.Audit("r"), "core.fsmonitor")
		})
	}
}
