package hosts

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// MaxPayloadBytes bounds a hook's input. It leaves room for the escapes in a
// script of the largest size that the guard reads.
const MaxPayloadBytes = 24 << 20

const byteOrderMark = "\ufeff"

// payload is the part of a hook's input that all four hosts share.
type payload struct {
	Tool           string `json:"tool_name"`
	Input          Input  `json:"tool_input"`
	Dir            string `json:"cwd,omitempty"`
	PermissionMode string `json:"permission_mode,omitempty"`
}

// A Request is one firing of the hook.
type Request struct {
	Call
	// StartDir is the directory that the host named, before the call's own choice of one.
	StartDir string
	// CanAsk is whether the host would put the answer "ask" to the user.
	CanAsk bool
}

// ReadRequest reads a hook's standard input.
func (h Host) ReadRequest(goos string, stdin io.Reader) (Request, error) {
	text, err := io.ReadAll(io.LimitReader(stdin, MaxPayloadBytes+1))
	if err != nil {
		return Request{}, err
	}
	if len(text) > MaxPayloadBytes {
		return Request{}, fmt.Errorf("it is larger than %d MiB", MaxPayloadBytes>>20)
	}
	var p payload
	// Windows PowerShell puts a byte order mark before what it pipes.
	if err := json.Unmarshal(bytes.TrimPrefix(text, []byte(byteOrderMark)), &p); err != nil {
		return Request{}, fmt.Errorf("it is not the UTF-8 JSON object that %s sends: %w", h.Title, err)
	}
	if p.Tool == "" {
		return Request{}, errors.New(`it has no "tool_name"`)
	}
	call, err := h.ReadCall(goos, p.Tool, p.Input, p.Dir)
	if name, ok := strings.CutPrefix(p.Tool, h.serverPrefix); ok {
		call.ServerTool = name
	}
	return Request{Call: call, StartDir: p.Dir, CanAsk: h.canAsk != nil && h.canAsk(p)}, err
}

// Ask returns the hook output that has the host ask the user.
func (h Host) Ask(reason string) []byte { return asciiJSON(h.answer("ask", reason)) }

// Deny returns the hook output that stops the call. There is no Allow: a hook
// that prints nothing leaves the host's own permission rules in force.
func (h Host) Deny(reason string) []byte { return asciiJSON(h.answer("deny", reason)) }

// preToolUseAnswer is the output that Claude Code defined, and Codex and DSH adopted.
func preToolUseAnswer(decision, reason string) any {
	type output struct {
		Event    string `json:"hookEventName"`
		Decision string `json:"permissionDecision"`
		Reason   string `json:"permissionDecisionReason"`
	}
	return map[string]output{"hookSpecificOutput": {"PreToolUse", decision, reason}}
}

// asciiJSON escapes all but ASCII, because PowerShell may pass a hook's output
// through the console's code page.
func asciiJSON(value any) []byte {
	var out []byte
	for _, r := range encode(value, "") {
		if r < utf8.RuneSelf {
			out = append(out, byte(r))
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			out = fmt.Appendf(out, `\u%04x`, unit)
		}
	}
	return append(out, '\n')
}

// encode renders one of this package's own values, none of which can fail to encode.
func encode(value any, indent string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return strings.TrimSuffix(out.String(), "\n")
}
