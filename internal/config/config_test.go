package config

import (
	"context"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/text/encoding/unicode"

	"shellgate/internal/environ"
)

// homeWith returns an environment whose settings file holds text.
func homeWith(t *testing.T, text string, entries ...string) (environ.Env, Paths) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(PathsIn(dir).Settings, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return environ.New(append(entries, "SHELLGATE_HOME="+dir)), PathsIn(dir)
}

func load(t *testing.T, text string, entries ...string) *Settings {
	t.Helper()
	env, _ := homeWith(t, text, entries...)
	settings, err := Load(env)
	if err != nil {
		t.Fatal(err)
	}
	return settings
}

func TestPrecedenceAndSources(t *testing.T) {
	settings := load(t, "preset = 'strict'\n[git]\nfetch = 'ask'\npush = 'ask'\n", "SHELLGATE_GIT_PUSH=allow", "SHELLGATE_VERSION=1")
	for key, want := range map[string]string{
		"git.read": "allow default", "git.write": "deny preset strict", "git.fetch": "ask config.toml:3", "git.push": "allow SHELLGATE_GIT_PUSH",
	} {
		entry, err := settings.Entry(key)
		if got := fmt.Sprint(entry.Value, " ", strings.TrimPrefix(entry.Source, settings.Paths.Data+string(os.PathSeparator))); err != nil || got != want {
			t.Errorf("%s: got %s, %v; want %s", key, got, err, want)
		}
	}
}

func TestAFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	const clean = "[shell]\ndialect = 'cmd'\nbash_path = 'C:\\用户\\bash.exe'\n[git.operations]\npush = 'deny'\n[[guard.protected_paths]]\npath = '~/k'\nread = true\n"
	want := load(t, clean)
	if want.Shell.BashPath != `C:\用户\bash.exe` || want.Git.Operations["push"] != Deny || !want.Guard.ProtectedPaths[0].Read {
		t.Fatalf("got %+v", want)
	}
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	littleEndian, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	bigEndian, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(crlf)
	mixedCase := strings.NewReplacer("shell", "Shell", "dialect", "DIALECT", "cmd", "CMD", "push", "Push", "read", "Read").Replace(clean)
	for _, saved := range []string{crlf, "\uFEFF" + crlf, littleEndian, bigEndian, mixedCase} {
		got := load(t, saved)
		if !reflect.DeepEqual([]Value{got.Shell, got.Git, got.Guard}, []Value{want.Shell, want.Git, want.Guard}) {
			t.Errorf("%q gave %+v", saved, got)
		}
	}
}

func TestBadSettingsNameTheLineAndTheRemedy(t *testing.T) {
	for text, want := range map[string]string{
		"[run]\n\ntimeot = '1s'":                          `:3: unknown setting "run.timeot"; did you mean run.timeout?`,
		"dialect = 'cmd'":                                 ":1: unknown setting \"dialect\"; did you mean shell.dialect?",
		"[shel]\nlogin = true":                            ":2: unknown setting \"shel.login\"; did you mean shell.login?",
		"[shell]\ndialect = 'bsh'":                        `:2: shell.dialect: "bsh" is not one of bash, cmd, pwsh; did you mean bash?`,
		"[run]\ntimeout = 30":                             `:2: run.timeout: "30" is not a duration; give a unit`,
		"run = {max_output_bytes = -1}":                   ":1: run.max_output_bytes: \"-1\" is not a whole number from 100",
		"[shell]\nbash_path = \"C:\\Program Files\\Git\"": "write a Windows path in single quotes",
		"[shell]\nbash_path = \"C:\\tools\\bin\\bash\"":   "write a Windows path in single quotes",
		"[shell]\nextra_path = [\"C:\\new\"]":             "write a Windows path in single quotes",
		"[shell]\nbash_path = 'C:\\\xd3\xc3\xbb\xa7'":     "save it as UTF-8",
		"[shell]\ndialect = cmd":                          "with text in quotes",
		"[git.operations]\npush = 'maybe'":                ":2: git.operations.push:",
		"[[guard.protected_paths]]\npath = 'a'\nraed = 1": "did you mean read?",
		"[proxy]\ncommand = 'a && b'":                     "put it in a script",
		"[run]\nencoding = 'klingon'":                     "unknown encoding",
		strings.Repeat("#", 2<<20):                        "larger than 1 MiB",
	} {
		env, _ := homeWith(t, text)
		if _, err := Load(env); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: got %v; want %q", text, err, want)
		}
	}
	for entry, want := range map[string]string{
		"SHELLGATE_RUN_TIMOUT=1s": "did you mean SHELLGATE_RUN_TIMEOUT?",
		"SHELLGATE_LOG_ENABLED=y": `SHELLGATE_LOG_ENABLED: log.enabled: "y" is not true or false`,
		"SHELLGATE_HOME=relative": "make it an absolute path",
	} {
		env, _ := homeWith(t, "")
		if _, err := Load(env.WithEntries(entry)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v; want %q", entry, err, want)
		}
	}
}

func editContext(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)
	return ctx
}

func TestEditsKeepTheRestOfTheFile(t *testing.T) {
	const unset = "\x00"
	for _, c := range []struct{ before, key, value, after string }{
		{"", "run.timeout", "5m", "[run]\ntimeout = '300s'\n"},
		{"# top\n[run] # a\n  grace = '1s' # b\n# c\n", "run.grace", "2s", "# top\n[run] # a\n  grace = '2s' # b\n# c\n"},
		{"[run]\r\ngrace = '1s'\r\n\r\n[log]", "Run.Keep_Env", "A, B", "[run]\r\ngrace = '1s'\r\nkeep_env = ['A', 'B']\r\n\r\n[log]"},
		{"[log]\n", "enabled", "FALSE", "enabled = false\n[log]\n"},
		{"run.grace = '1s'", "run.warm", "0", "run.grace = '1s'\nrun.warm = false\n"},
		{"[run]\nkeep_env = [\n 'A',\n] # d\n", "run.keep_env", "['B']", "[run]\nkeep_env = ['B'] # d\n"},
		{"[git]\nread = 'ask'\n", "git.operations.push", "deny", "[git]\nread = 'ask'\n\n[git.operations]\npush = 'deny'\n"},
		{"[git.operations]\ngc = 'ask'\n", "git.read", "ask", "[git.operations]\ngc = 'ask'\n\n[git]\nread = 'ask'\n"},
		{"[shell]\n", "shell.bash_path", `C:\Program Files\bash.exe`, "[shell]\nbash_path = 'C:\\Program Files\\bash.exe'\n"},
		{"[[guard.protected_paths]]\npath = 'a'\n", "guard.protected_paths", "b", "[guard]\nprotected_paths = [{path = 'b', read = false, write = false, ask = true}]\n"},
		{"[run]\ngrace = '1s' # why\nwarm = true\n", "run.grace", unset, "[run]\n# why\nwarm = true\n"},
		{"[run]\ngrase = 1\n", "run.grase", unset, "[run]\n"},
		{"[run]\ngrase = 1\n", "run.warm", "true", "[run]\ngrase = 1\nwarm = true\n"},
	} {
		_, paths := homeWith(t, c.before)
		var err error
		if c.value == unset {
			err = Unset(editContext(t), paths, c.key)
		} else {
			err = Set(editContext(t), paths, c.key, c.value)
		}
		if after, _ := os.ReadFile(paths.Settings); err != nil || string(after) != c.after {
			t.Errorf("%s in %q: got %q, %v\nwant %q", c.key, c.before, after, err, c.after)
		}
	}
}

func TestARefusedEditChangesNothing(t *testing.T) {
	for before, value := range map[string]string{"# mine\n": "soon", "run = {warm = true}\n": "1s", "[run\n": "1s"} {
		_, paths := homeWith(t, before)
		err := Set(editContext(t), paths, "run.grace", value)
		if after, _ := os.ReadFile(paths.Settings); err == nil || string(after) != before {
			t.Errorf("%q became %q, %v", before, after, err)
		}
	}
}

func TestConcurrentEditsAllLast(t *testing.T) {
	env, paths := homeWith(t, "")
	var editors errgroup.Group
	for i := range 20 {
		editors.Go(func() error { return Set(editContext(t), paths, fmt.Sprint("git.operations.op", i), "ask") })
	}
	if err := editors.Wait(); err != nil {
		t.Fatal(err)
	}
	if settings, err := Load(env); err != nil || len(settings.Git.Operations) != 20 {
		t.Errorf("got %+v, %v", settings, err)
	}
}

func TestEveryDefaultCanBeStoredAndReadBack(t *testing.T) {
	var text strings.Builder
	for _, entry := range Defaults().Entries() {
		literal, err := Literal(entry.Value)
		if err != nil {
			t.Fatal(err)
		}
		fmt.Fprintln(&text, entry.Key, "=", literal)
	}
	if !slices.EqualFunc(load(t, text.String()).Entries(), Defaults().Entries(), func(a, b Entry) bool { return reflect.DeepEqual(a.Value, b.Value) }) {
		t.Errorf("these came back changed:\n%s", &text)
	}
}

func TestSplitCommandKeepsWindowsPaths(t *testing.T) {
	got, err := SplitCommand(`"C:\Program Files (x86)\p.exe" -d C:\Users\me\ '\\host\a b' $HOME`)
	if want := []string{`C:\Program Files (x86)\p.exe`, "-d", `C:\Users\me\`, `\\host\a b`, "$HOME"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}
