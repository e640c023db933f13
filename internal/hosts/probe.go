package hosts

import (
	"bytes"
	"encoding/json"
	"fmt"
)

// probeCommand is denied under any settings, as bash and as PowerShell. It is
// only ever shown to the guard.
const probeCommand = "rm -r ~ # shellgate's test of its own wiring; never run"

// Probe returns what to write to an installed entry to have it judge a call that it
// must deny. The plugin's server needs its input kept open until it has written
// ProbeLines lines.
func (h Host) Probe() []byte {
	call := encode(payload{Tool: h.shellTool, Input: map[string]string{"command": probeCommand}}, "")
	if !h.HasPlugin() {
		return []byte(call)
	}
	return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"doctor","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"guard","arguments":%s}}
`, call)
}

// ProbeLines is the number of lines with which the plugin's server answers a probe.
const ProbeLines = 2

// HasPlugin reports whether the host is wired by a plugin, and not by a hook.
func (h Host) HasPlugin() bool { return h.Name == "dsh" }

// DeniedProbe reports whether output is this host's denial of the probe, for the right reason.
func (h Host) DeniedProbe(output []byte) bool {
	lines := bytes.Split(bytes.TrimSpace(output), []byte("\n"))
	denial, _, _ := bytes.Cut(h.Deny("\t"), []byte(`\t`))
	if h.HasPlugin() {
		lines, denial = lines[len(lines)-1:], []byte(`"verdict":"deny"`)
	}
	return len(lines) == 1 && json.Valid(lines[0]) && bytes.Contains(lines[0], denial) && bytes.Contains(lines[0], []byte("home folder"))
}
