package launch

import (
	_ "embed"
	"strings"
)

//go:embed powershell.ps1
var powerShellStub string

// preparePowerShell completes a PowerShell command, short of its script file.
// -EncodedCommand is no way to carry a script: it makes errors come out as XML.
func preparePowerShell(c *command) {
	c.env = c.env.WithEntries("NO_COLOR=1", "POWERSHELL_UPDATECHECK=Off")
	c.argv = append(c.argv, "-NoLogo", "-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass", "-Command", powerShellStub)
}

// powerShellPayload is the script file's content. A waiting shell moves to dir first.
func powerShellPayload(text, dir string) string { return dir + "\x00" + text }

func windowsPowerShellHints(script string) []string {
	if strings.Contains(script, "&&") || strings.Contains(script, "||") {
		return []string{"this is Windows PowerShell 5.1, which has no && or ||; write `a; if ($?) { b }`, or install PowerShell 7"}
	}
	return nil
}
