package launch

import (
	"regexp"
	"strings"
	"testing"
)

// Whatever a script holds, only the names of null devices may differ on its way to bash.
func FuzzScriptStaysWhole(f *testing.F) {
	for _, script := range []string{
		"ls 2>nul; echo x >\"NUL\" `a >nul`", "cat <<E >nul\nnul\nE\n", "trap : ERR; false", "trap : ERR; <<'0'&  \n1",
	} {
		f.Add(script)
	}
	device := regexp.MustCompile(`(?i)/dev/null|nul:?`)
	quotes := strings.NewReplacer(`"`, "", "'", "")
	outline := func(script string) string { return device.ReplaceAllString(quotes.Replace(script), "") }
	f.Fuzz(func(t *testing.T, script string) {
		if sent := redirectNulToDevice(script); outline(sent) != outline(script) {
			t.Errorf("%q became %q", script, sent)
		}
		if sent := withFinalExit(script); sent != script && sent != script+"\nexit" {
			t.Errorf("%q became %q", script, sent)
		}
	})
}
