package config

import (
	"fmt"
	"math"
	"strings"

	"github.com/agext/levenshtein"
)

// key ties a setting's public name to its field.
type key struct {
	name  string
	field field
}

// operationsKey is the one setting whose entries have names of their own.
const operationsKey = "git.operations"

// keys is the table of all settings, in the order that they are shown.
func (s *Settings) keys() []key {
	permissions := []Permission{Allow, Ask, Deny}
	policies := []SandboxPolicy{Escalate, Unconfined}
	return []key{
		{"enabled", flag{&s.Enabled}},
		{"preset", oneOf(&s.Preset, PresetDefault, PresetStrict)},
		{"shell.dialect", oneOf(&s.Shell.Dialect, Dialects()...)},
		{"shell.bash_path", text{&s.Shell.BashPath}},
		{"shell.bash_candidates", textList{&s.Shell.BashCandidates}},
		{"shell.auto_discover", flag{&s.Shell.AutoDiscover}},
		{"shell.discover_timeout", duration{&s.Shell.DiscoverTimeout, positive}},
		{"shell.login", flag{&s.Shell.Login}},
		{"shell.warm_login", flag{&s.Shell.WarmLogin}},
		{"shell.init_script", text{&s.Shell.InitScript}},
		{"shell.prepend_path", textList{&s.Shell.PrependPath}},
		{"shell.extra_path", textList{&s.Shell.ExtraPath}},
		{"shell.python_utf8", flag{&s.Shell.PythonUTF8}},
		{"shell.cmd_path", text{&s.Shell.CmdPath}},
		{"shell.cmd_code_page", number[int]{&s.Shell.CmdCodePage, 1, math.MaxUint16}},
		{"shell.pwsh_path", text{&s.Shell.PwshPath}},
		{"run.timeout", duration{&s.Run.Timeout, positive}},
		{"run.max_timeout", duration{&s.Run.MaxTimeout, positive}},
		{"run.max_output_bytes", number[int]{&s.Run.MaxOutputBytes, 100, 256 << 20}},
		{"run.max_spill_bytes", number[int64]{&s.Run.MaxSpillBytes, 0, 1 << 40}},
		{"run.grace", duration{&s.Run.Grace, 0}},
		{"run.encoding", encodingName{text{&s.Run.Encoding}}},
		{"run.kill_survivors", flag{&s.Run.KillSurvivors}},
		{"run.keep_env", textList{&s.Run.KeepEnv}},
		{"run.warm", flag{&s.Run.Warm}},
		{"sandbox.runner", commandLine{text{&s.Sandbox.Runner}}},
		{"sandbox.mode", oneOf(&s.Sandbox.Mode, "confined", "read-only", "workspace-write")},
		{"sandbox.bash_policy", oneOf(&s.Sandbox.BashPolicy, policies...)},
		{"sandbox.cmd_policy", oneOf(&s.Sandbox.CmdPolicy, policies...)},
		{"sandbox.git_policy", oneOf(&s.Sandbox.GitPolicy, policies...)},
		{"git.read", oneOf(&s.Git.Read, permissions...)},
		{"git.write", oneOf(&s.Git.Write, permissions...)},
		{"git.fetch", oneOf(&s.Git.Fetch, permissions...)},
		{"git.push", oneOf(&s.Git.Push, permissions...)},
		{"git.destructive", oneOf(&s.Git.Destructive, permissions...)},
		{operationsKey, operations{&s.Git.Operations}},
		{"git.audit", oneOf(&s.Git.Audit, AuditNeutralize, AuditRefuseAffected, AuditRefuseRepo, AuditOff)},
		{"git.audit_ttl", duration{&s.Git.AuditTTL, 0}},
		{"git.user_config", oneOf(&s.Git.UserConfig, UserConfigKeep, UserConfigHide)},
		{"git.scope", oneOf(&s.Git.Scope, ScopeWorkspace, ScopeAllowlist, ScopeUnrestricted)},
		{"git.scope_paths", textList{&s.Git.ScopePaths}},
		{"git.network_timeout", duration{&s.Git.NetworkTimeout, positive}},
		{"git.ssh_command", text{&s.Git.SSHCommand}},
		{"guard.native_git", oneOf(&s.Guard.NativeGit, NativeGitInspect, NativeGitAsk, NativeGitDeny, NativeGitAllow)},
		{"guard.scripts", flag{&s.Guard.Scripts}},
		{"guard.protected_paths", protectedPaths{&s.Guard.ProtectedPaths}},
		{"proxy.port", number[int]{&s.Proxy.Port, 0, math.MaxUint16}},
		{"proxy.command", commandLine{text{&s.Proxy.Command}}},
		{"proxy.start_timeout", duration{&s.Proxy.StartTimeout, positive}},
		{"proxy.apply", oneOf(&s.Proxy.Apply, ProxyGit, ProxyAll)},
		{"proxy.scan_ports", portList{&s.Proxy.ScanPorts}},
		{"dsh.minimal_mode", oneOf(&s.DSH.MinimalMode, MinimalOneshot, MinimalLeave, MinimalPersistent)},
		{"log.enabled", flag{&s.Log.Enabled}},
		{"log.path", absolutePath{text{&s.Log.Path}}},
		{"log.heartbeat", flag{&s.Log.Heartbeat}},
	}
}

// findKey looks a setting up in any letter case.
func (s *Settings) findKey(name string) (key, error) {
	name = strings.ToLower(name)
	if operation, ok := strings.CutPrefix(name, operationsKey+"."); ok {
		return key{name, operationEntry{operations{&s.Git.Operations}, operation}}, nil
	}
	var names []string
	for _, key := range s.keys() {
		if key.name == name {
			return key, nil
		}
		names = append(names, key.name)
	}
	return key{}, fmt.Errorf("unknown setting %q; did you mean %s?", name, nearestKey(name, names))
}

// nearestKey prefers the same name in another section to a similar spelling.
func nearestKey(name string, names []string) string {
	leaf := name[strings.LastIndexByte(name, '.')+1:]
	var sameLeaf []string
	for _, candidate := range names {
		if strings.HasSuffix("."+candidate, "."+leaf) {
			sameLeaf = append(sameLeaf, candidate)
		}
	}
	if len(sameLeaf) > 0 {
		names = sameLeaf
	}
	return Nearest(name, names)
}

// Nearest returns the candidate that word is most likely a misspelling of.
func Nearest[Name ~string](word string, candidates []Name) Name {
	var best Name
	bestDistance := math.MaxInt
	for _, candidate := range candidates {
		if distance := levenshtein.Distance(word, string(candidate), nil); distance < bestDistance {
			best, bestDistance = candidate, distance
		}
	}
	return best
}

// Variable returns the environment variable that outranks a setting in the file.
func Variable(key string) string {
	return "SHELLGATE_" + strings.ToUpper(strings.ReplaceAll(key, ".", "_"))
}
