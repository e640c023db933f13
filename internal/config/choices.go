package config

// Dialect is a shell language.
type Dialect string

// The dialects. PowerShell covers pwsh 7 and Windows PowerShell 5.1.
const (
	Bash       Dialect = "bash"
	Cmd        Dialect = "cmd"
	PowerShell Dialect = "pwsh"
)

// Dialects lists every dialect.
func Dialects() []Dialect { return []Dialect{Bash, Cmd, PowerShell} }

// ParseDialect reads a dialect's name in any letter case.
func ParseDialect(name string) (Dialect, error) { return pick(name, Dialects()) }

// UnmarshalText implements encoding.TextUnmarshaler. Empty text means "not chosen".
func (d *Dialect) UnmarshalText(name []byte) (err error) {
	if *d = ""; len(name) > 0 {
		*d, err = ParseDialect(string(name))
	}
	return err
}

// Preset is a named set of defaults.
type Preset string

// The presets.
const (
	PresetDefault Preset = "default"
	PresetStrict  Preset = "strict"
)

// Permission says whether a kind of git operation may run.
type Permission string

// The permissions.
const (
	Allow Permission = "allow"
	Ask   Permission = "ask"
	Deny  Permission = "deny"
)

// SandboxPolicy says what to do with a program when a sandbox is in force.
type SandboxPolicy string

// The sandbox policies.
const (
	Escalate   SandboxPolicy = "escalate"   // start it inside; on a denial, ask the host for more
	Unconfined SandboxPolicy = "unconfined" // start it outside
)

// AuditPolicy says what a repository's untrusted findings do to a git call.
type AuditPolicy string

// The audit policies.
const (
	AuditNeutralize     AuditPolicy = "neutralize"
	AuditRefuseAffected AuditPolicy = "refuse-affected"
	AuditRefuseRepo     AuditPolicy = "refuse-repo"
	AuditOff            AuditPolicy = "off"
)

// UserConfig says whether git sees the user's and the system's config.
type UserConfig string

// The choices for the user's git config.
const (
	UserConfigKeep UserConfig = "keep"
	UserConfigHide UserConfig = "hide"
)

// Scope says where git may write.
type Scope string

// The scopes.
const (
	ScopeWorkspace    Scope = "workspace"
	ScopeAllowlist    Scope = "allowlist"
	ScopeUnrestricted Scope = "unrestricted"
)

// NativeGit says how the guard treats git that a script calls directly.
type NativeGit string

// The choices for native git.
const (
	NativeGitInspect NativeGit = "inspect"
	NativeGitAsk     NativeGit = "ask"
	NativeGitDeny    NativeGit = "deny"
	NativeGitAllow   NativeGit = "allow"
)

// ProxyReach says which children get the proxy.
type ProxyReach string

// The proxy's reaches.
const (
	ProxyGit ProxyReach = "git"
	ProxyAll ProxyReach = "all"
)

// MinimalMode says what happens to a DSH preset that has a persistent shell.
type MinimalMode string

// The minimal modes.
const (
	MinimalOneshot    MinimalMode = "oneshot"
	MinimalLeave      MinimalMode = "leave"
	MinimalPersistent MinimalMode = "persistent"
)
