package guard_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"shellgate/audit/guard"
	"shellgate/internal/config"
)

type approvalStore struct {
	guard.Approvals
	t   *testing.T
	dir string
}

func newApprovals(t *testing.T) approvalStore {
	settings := config.Defaults()
	settings.Paths = config.PathsIn(t.TempDir())
	return approvalStore{guard.NewApprovals(settings), t, filepath.Join(settings.Paths.Data, "approvals")}
}

func (s approvalStore) request(call guard.Call) string {
	id, err := s.Request(call, "a reason")
	must(s.t, err)
	return id
}

func (s approvalStore) approve(id string) guard.Request {
	request, err := s.Approve(id)
	must(s.t, err)
	return request
}

func (s approvalStore) passes(call guard.Call) bool {
	ok, err := s.Consume(call)
	if err != nil {
		s.t.Error(err)
	}
	return ok
}

func (s approvalStore) files() []string {
	files, err := filepath.Glob(filepath.Join(s.dir, "*"))
	must(s.t, err)
	return files
}

func (s approvalStore) age(by time.Duration) {
	for _, file := range s.files() {
		must(s.t, os.Chtimes(file, time.Time{}, time.Now().Add(-by)))
	}
}

func push() guard.Call { return guard.Call{Tool: "Bash", Dir: "/work", Input: "git push"} }

func TestApprovalPassesOneExactCall(t *testing.T) {
	s := newApprovals(t)
	id := s.request(push())
	if s.passes(push()) {
		t.Fatal("a request alone let the call through")
	}
	if request := s.approve(strings.ToUpper(id)); request.Call != push() || request.Reason != "a reason" {
		t.Errorf("approved %+v", request)
	}
	for _, other := range []guard.Call{
		{Tool: "Bash", Dir: "/work", Input: "git push -f"}, {Tool: "Bash", Dir: "/other", Input: "git push"},
		{Tool: "Other", Dir: "/work", Input: "git push"}, {Tool: "Bash", Dir: "/workgit", Input: " push"},
	} {
		if s.passes(other) {
			t.Errorf("%+v passed", other)
		}
	}
	var passed atomic.Int32
	var callers sync.WaitGroup
	for range 16 {
		callers.Go(func() {
			if s.passes(push()) {
				passed.Add(1)
			}
		})
	}
	if callers.Wait(); passed.Load() != 1 {
		t.Errorf("the call passed %d times", passed.Load())
	}
	if _, err := s.Approve(id); !errors.Is(err, guard.ErrNoRequest) {
		t.Errorf("approving again: %v", err)
	}
}

func TestApprovalsExpire(t *testing.T) {
	s := newApprovals(t)
	id := s.request(push())
	s.age(guard.RequestLifetime)
	if _, err := s.Approve(id); !errors.Is(err, guard.ErrNoRequest) {
		t.Errorf("an old request: %v", err)
	}

	id = s.request(push())
	if files := s.files(); len(files) != 1 {
		t.Errorf("the old request was kept: %v", files)
	}
	s.age(guard.ApprovalLifetime + time.Minute)
	if s.approve(id); !s.passes(push()) {
		t.Error("an approval's time was counted from the request")
	}

	s.approve(s.request(push()))
	if s.age(guard.ApprovalLifetime); s.passes(push()) {
		t.Error("an old approval passed")
	}
}

func TestRequestsHoldNoSecret(t *testing.T) {
	s := newApprovals(t)
	s.request(guard.Call{Input: "git push https://me:hunter2@example.com/app.git"})
	stored, err := os.ReadFile(s.files()[0])
	must(t, err)
	if text := string(stored); strings.Contains(text, "hunter2") || !strings.Contains(text, "example.com") {
		t.Errorf("stored %s", text)
	}
}

func TestDamagedRequest(t *testing.T) {
	s := newApprovals(t)
	id := s.request(push())
	for _, content := range []string{"", `{"version":2}`, `{"version":1,"digest":"../../elsewhere"}`} {
		must(t, os.WriteFile(s.files()[0], []byte(content), 0o600))
		if _, err := s.Approve(id); err == nil || !strings.Contains(err.Error(), id) {
			t.Errorf("%q: %v", content, err)
		}
	}
}
