package guard

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"shellgate/audit/guard/shell"
)

// An Op is what a host's file tool does.
type Op string

// The operations. Search reads everything under a folder, as grep does.
const (
	Read   Op = "read"
	Search Op = "search"
	Write  Op = "write"
)

// A FileAccess is a call of a host's file tool.
type FileAccess struct {
	// Path may be relative to Dir, or start with ~, $HOME, %USERPROFILE% or /c/.
	Path string
	Dir  string
	Op   Op
	// A write gives either the whole new Content, or Edits of the file on disk.
	Content string
	Edits   []Edit
}

// An Edit replaces Old with New: once, or everywhere. With no Old, New is
// added at a place that is not known.
type Edit struct {
	Old, New string
	All      bool
}

// File judges a file tool's call by the protected paths. If it writes a shell
// script, what would be denied when the script runs denies the write.
func (g *Guard) File(ctx context.Context, access FileAccess) Decision {
	return g.decide(ctx, string(access.Op)+" "+access.Path, access.Dir, func(j *judge) {
		machine := g.Machine
		machine.Dir = machine.Clean(j.dir)
		use := shell.FileUse{Path: j.dir, Op: shell.Read, Tree: access.Op == Search}
		if access.Path != "" {
			use.Path = j.place(machine.NativePath(access.Path))
		}
		if access.Op == Write {
			use.Op = shell.Write
		}
		j.protectedPaths(use)
		if access.Op == Write && g.Settings.Guard.Scripts {
			j.writtenScript(use.Path, access)
		}
	})
}

func (j *judge) writtenScript(path string, access FileAccess) {
	start := access.Content
	if len(access.Edits) > 0 {
		const headSize = 256
		head, err := shell.ReadText(path, headSize)
		if err != nil && !errors.Is(err, os.ErrNotExist) {
			j.unchecked(err)
		}
		if start = head; head == "" || strings.HasPrefix(access.Edits[0].New, "#!") {
			start = access.Edits[0].New
		}
	}
	dialect, isScript := shell.FileDialect(path, start)
	if !isScript {
		return
	}
	whole, fragments := j.edited(path, access)
	before := j.decision
	j.decision = Allowed()
	j.walk(shell.Script{Dialect: dialect, Text: whole, Dir: j.dir, Path: path})
	if len(access.Edits) > 0 {
		j.forgetOldDenials(shell.Script{Dialect: dialect, Dir: j.dir, Path: path})
	}
	for _, fragment := range fragments {
		j.typed(shell.Script{Dialect: dialect, Text: fragment, Dir: j.dir, Path: path, Partial: true})
	}
	found := j.decision
	j.decision = before
	for _, reason := range found.Reasons {
		if reason.verdict == Deny {
			j.decision.add(reason)
		}
	}
}

// forgetOldDenials drops what the file on disk is already denied for: an edit
// answers only for what it adds, or a faulty script could never be mended in steps.
func (j *judge) forgetOldDenials(script shell.Script) {
	found := j.decision
	if found.Verdict != Deny {
		return
	}
	var err error
	if script.Text, err = shell.ReadText(script.Path, MaxScriptBytes); err != nil {
		return
	}
	j.decision = Allowed()
	clear(j.checkedGit)
	j.walk(script)
	found.Reasons = slices.DeleteFunc(found.Reasons, func(reason Reason) bool { return slices.Contains(j.decision.Reasons, reason) })
	j.decision = found
	clear(j.checkedGit)
}

// edited returns a file's text after a write, and the edits that could not be placed in it.
func (j *judge) edited(path string, access FileAccess) (whole string, fragments []string) {
	if len(access.Edits) == 0 {
		return access.Content, nil
	}
	// If the file cannot be read, every edit is judged as a fragment.
	whole, _ = shell.ReadText(path, MaxScriptBytes)
	unix := strings.NewReplacer("\r\n", "\n")
	whole = unix.Replace(whole)
	for _, edit := range access.Edits {
		old := unix.Replace(edit.Old)
		count := strings.Count(whole, old)
		if !edit.All {
			count = min(count, 1)
		}
		if old == "" || count == 0 || len(whole)+count*len(edit.New) > MaxScriptBytes {
			fragments = append(fragments, edit.New)
		} else {
			whole = strings.Replace(whole, old, edit.New, count)
		}
	}
	return whole, fragments
}
