package mcp

import (
	"encoding/json"
	"fmt"
	"slices"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"shellgate/launch"
)

// hostKey is where in a call's _meta a plugin speaks for its host. A model writes
// only a call's arguments, so it cannot reach this.
const hostKey = "shellgate/host"

// host is what a plugin knows about a call. Without a plugin it is empty.
type host struct {
	Agent     string            `json:"agent"`     // owns the jobs and terminals that the call starts
	Workspace string            `json:"workspace"` // and default directory
	Approved  bool              `json:"approved"`  // the user has said yes to this call
	Env       map[string]string `json:"env"`       // added after secrets have been withheld
	Sandbox   struct {
		Mode   launch.SandboxMode `json:"mode"`
		Runner []string           `json:"runner"`
	} `json:"sandbox"`
}

func hostOf(request *sdk.CallToolRequest) (h host, _ error) {
	given, ok := request.Params.Meta[hostKey]
	if !ok {
		return h, nil
	}
	raw, err := json.Marshal(given)
	if err == nil {
		err = json.Unmarshal(raw, &h)
	}
	if err != nil {
		return h, fmt.Errorf("the plugin sent a bad %s: %w; run `shellgate install` again", hostKey, err)
	}
	return h, nil
}

// entries are sorted, since a waiting shell serves only a call with the very same environment.
func (h host) entries() []string {
	var entries []string
	for name, value := range h.Env {
		entries = append(entries, name+"="+value)
	}
	slices.Sort(entries)
	return entries
}

// sandbox returns nil, which means the one in the settings, if the host names none.
func (h host) sandbox() *launch.Sandbox {
	if h.Sandbox.Mode == "" && len(h.Sandbox.Runner) == 0 {
		return nil
	}
	return &launch.Sandbox{Mode: h.Sandbox.Mode, Runner: h.Sandbox.Runner}
}
