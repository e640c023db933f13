package guard

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"shellgate/internal/atomicfile"
	"shellgate/internal/config"
	"shellgate/internal/redact"
)

// How long a request waits for the user, and an approval for the call.
const (
	RequestLifetime  = 15 * time.Minute
	ApprovalLifetime = 5 * time.Minute
)

const (
	approvalVersion = 1
	idLength        = 8
	requestSuffix   = ".request"
	approvedSuffix  = ".approved"
)

// ErrNoRequest reports an id that is unknown, used or expired.
var ErrNoRequest = errors.New("no call is waiting under this id")

// A Call identifies exactly what is approved. Any difference makes another call.
type Call struct {
	Tool  string `json:"tool"`
	Dir   string `json:"dir"`
	Input string `json:"input"`
}

func (c Call) digest() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%d:%s%d:%s%s", len(c.Tool), c.Tool, len(c.Dir), c.Dir, c.Input))
	return hex.EncodeToString(sum[:])
}

// A Request is a call that waits for the user. Its text is an excerpt, with secrets masked.
type Request struct {
	Call
	Version int    `json:"version"`
	Digest  string `json:"digest"`
	Reason  string `json:"reason"`
}

// Approvals lets the user pass a call once, where the host cannot ask. Each
// request and approval is a file, and a change of state is one rename or
// removal, so processes share them without a lock.
type Approvals struct{ dir string }

// NewApprovals returns the user's approvals. It does not touch the disk.
func NewApprovals(settings *config.Settings) Approvals {
	return Approvals{filepath.Join(settings.Paths.Data, "approvals")}
}

// Request records that call waits for approval, and returns the id for [Approvals.Approve].
func (a Approvals) Request(call Call, reason string) (id string, err error) {
	const maxShown = 4000
	a.prune()
	request := Request{Call: call, Version: approvalVersion, Digest: call.digest(), Reason: redact.Excerpt(reason, maxShown)}
	request.Tool, request.Input = redact.Excerpt(call.Tool, maxShown), redact.Excerpt(call.Input, maxShown)
	data, err := json.Marshal(request)
	if err == nil {
		id = strings.ToLower(rand.Text()[:idLength])
		err = atomicfile.WriteCache(filepath.Join(a.dir, id+requestSuffix), data, 0o600)
	}
	if err != nil {
		return "", fmt.Errorf("record the request for approval: %w", err)
	}
	return id, nil
}

// Approve lets the call that waits under id through once, and returns it.
func (a Approvals) Approve(id string) (Request, error) {
	id = strings.ToLower(strings.TrimSpace(id))
	file := filepath.Join(a.dir, id+requestSuffix)
	if len(id) != idLength || strings.ContainsAny(id, `./\:`) || !fresh(file, RequestLifetime) {
		return Request{}, ErrNoRequest
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return Request{}, err
	}
	var request Request
	if err := json.Unmarshal(data, &request); err != nil {
		return Request{}, fmt.Errorf("%s is damaged: %w", file, err)
	}
	if digest, err := hex.DecodeString(request.Digest); err != nil || len(digest) != sha256.Size || request.Version != approvalVersion {
		return Request{}, fmt.Errorf("%s was not written by this version of shellgate", file)
	}
	now := time.Now()
	if err := os.Chtimes(file, now, now); err != nil {
		return Request{}, err
	}
	return request, os.Rename(file, filepath.Join(a.dir, request.Digest+approvedSuffix))
}

// Consume reports whether call is approved, and uses the approval up. Of
// several callers at once, only one gets true.
func (a Approvals) Consume(call Call) (bool, error) {
	file := filepath.Join(a.dir, call.digest()+approvedSuffix)
	if !fresh(file, ApprovalLifetime) {
		return false, nil
	}
	// On Windows two removals of one file can both succeed; two exclusive creations cannot.
	claim := file + ".claim"
	switch err := os.Mkdir(claim, 0o700); {
	case errors.Is(err, fs.ErrExist):
		return false, nil
	case err != nil:
		return false, fmt.Errorf("use the approval: %w", err)
	}
	err := os.Remove(file)
	if errors.Is(err, fs.ErrNotExist) {
		return false, os.Remove(claim)
	}
	if err = errors.Join(err, os.Remove(claim)); err != nil {
		return false, fmt.Errorf("use the approval: %w", err)
	}
	return true, nil
}

func fresh(file string, lifetime time.Duration) bool {
	info, err := os.Stat(file)
	return err == nil && time.Since(info.ModTime()).Abs() < lifetime
}

// prune removes what has expired. That is only tidying, since age is checked at each use.
func (a Approvals) prune() {
	entries, _ := os.ReadDir(a.dir)
	for _, entry := range entries {
		if file := filepath.Join(a.dir, entry.Name()); !fresh(file, RequestLifetime) {
			_ = os.Remove(file)
		}
	}
}
