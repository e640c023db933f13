// Package config reads and edits shellgate's settings. A value comes from the
// environment, else the user's config.toml, else the preset, else the default;
// no file in a repository is ever a setting.
package config

import "time"

// Settings are the effective values. Treat them as read-only once loaded.
type Settings struct {
	Enabled bool // false pauses the guard and the host plugin
	Preset  Preset
	Shell   Shell
	Run     Run
	Sandbox Sandbox
	Git     Git
	Guard   Guard
	Proxy   Proxy
	DSH     DSH
	Log     Log
	Paths   Paths

	sources map[string]string // by key; defaults are absent
}

// Shell says which shells to use and how to start them.
type Shell struct {
	Dialect         Dialect
	BashPath        string
	BashCandidates  []string
	AutoDiscover    bool
	DiscoverTimeout time.Duration
	Login           bool
	WarmLogin       bool // a waiting shell may run the login profile ahead of its call
	InitScript      string
	PrependPath     []string
	ExtraPath       []string
	PythonUTF8      bool
	CmdPath         string
	CmdCodePage     int
	PwshPath        string
}

// Run bounds a command.
type Run struct {
	Timeout        time.Duration
	MaxTimeout     time.Duration
	MaxOutputBytes int
	MaxSpillBytes  int64
	Grace          time.Duration
	Encoding       string
	KillSurvivors  bool
	KeepEnv        []string // variables that reach children as they are
	Warm           bool     // a server keeps the next shell started
}

// Sandbox names the host's confining command, and what may run outside it.
type Sandbox struct {
	Runner     string
	Mode       string // what the runner enforces, as results report it
	BashPolicy SandboxPolicy
	CmdPolicy  SandboxPolicy
	GitPolicy  SandboxPolicy
}

// Git says which operations may run, and how a repository's findings are handled.
type Git struct {
	Read           Permission
	Write          Permission
	Fetch          Permission
	Push           Permission
	Destructive    Permission
	Operations     map[string]Permission
	Audit          AuditPolicy
	AuditTTL       time.Duration
	UserConfig     UserConfig
	Scope          Scope
	ScopePaths     []string
	NetworkTimeout time.Duration
	SSHCommand     string
}

// Guard tunes the verdicts on an agent's commands.
type Guard struct {
	NativeGit      NativeGit
	Scripts        bool
	ProtectedPaths []ProtectedPath
}

// ProtectedPath guards a file or folder. Access that Read or Write does not
// allow is denied; with Ask, every access asks instead.
type ProtectedPath struct {
	Path  string `json:"path" toml:"path"`
	Read  bool   `json:"read" toml:"read"`
	Write bool   `json:"write" toml:"write"`
	Ask   bool   `json:"ask" toml:"ask"`
}

// Proxy describes a proxy on loopback. Port 0 leaves the environment alone.
type Proxy struct {
	Port         int
	Command      string
	StartTimeout time.Duration
	Apply        ProxyReach
	ScanPorts    []int
}

// DSH tunes the DeepSeek Harness plugin.
type DSH struct {
	MinimalMode MinimalMode
}

// Log configures the journal. An empty Path means the default: see LogFile.
type Log struct {
	Enabled   bool
	Path      string
	Heartbeat bool
}

// Defaults returns the settings of a user who has chosen nothing. Its Paths
// lead nowhere: reads find nothing and writes fail.
func Defaults() *Settings {
	return &Settings{
		Enabled: true,
		Preset:  PresetDefault,
		Shell: Shell{
			Dialect:         Bash,
			AutoDiscover:    true,
			DiscoverTimeout: 1500 * time.Millisecond,
			PythonUTF8:      true,
			CmdCodePage:     65001,
		},
		Run: Run{
			Timeout:        2 * time.Minute,
			MaxTimeout:     10 * time.Minute,
			MaxOutputBytes: 64000,
			MaxSpillBytes:  64 << 20,
			Grace:          3 * time.Second,
			Encoding:       "utf-8",
			Warm:           true,
		},
		Sandbox: Sandbox{Mode: "confined", BashPolicy: Escalate, CmdPolicy: Escalate, GitPolicy: Escalate},
		Git: Git{
			Read: Allow, Write: Allow, Fetch: Allow, Push: Ask, Destructive: Ask,
			Audit:          AuditNeutralize,
			AuditTTL:       30 * time.Second,
			UserConfig:     UserConfigKeep,
			Scope:          ScopeWorkspace,
			NetworkTimeout: 5 * time.Minute,
		},
		Guard: Guard{NativeGit: NativeGitInspect, Scripts: true},
		Proxy: Proxy{StartTimeout: 8 * time.Second, Apply: ProxyGit, ScanPorts: []int{7890, 7897, 7891, 10808, 10809, 1080, 8889, 8080, 20171}},
		DSH:   DSH{MinimalMode: MinimalOneshot},
		Log:   Log{Enabled: true},
		Paths: PathsIn(nowhere),
	}
}

// Strict reports whether the strict preset is chosen.
func (s *Settings) Strict() bool { return s.Preset == PresetStrict }

// UseStrictPreset allows read operations only, denies native git, lets any
// finding refuse a repository, and hides the user's git config.
func (s *Settings) UseStrictPreset() {
	s.Preset = PresetStrict
	s.Git.Write, s.Git.Fetch, s.Git.Push, s.Git.Destructive = Deny, Deny, Deny, Deny
	s.Git.Audit = AuditRefuseRepo
	s.Git.UserConfig = UserConfigHide
	s.Guard.NativeGit = NativeGitDeny
}

// WithoutPaths returns the settings with no shell's path pinned.
func (s Shell) WithoutPaths() Shell {
	s.BashPath, s.CmdPath, s.PwshPath = "", "", ""
	return s
}
