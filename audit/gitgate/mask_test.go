package gitgate

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func TestNoTokenFromConfigReachesTheOutput(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Append("r/.git/config", "[remote \"origin\"]\n\turl = https://me:hunter2@example.invalid/r\n"+
		"[http \"https://example.invalid/\"]\n\textraHeader = Authorization: basic hunter2\n")
	w.Append("../home/.gitconfig", "[github]\n\ttoken = hunter2\n[url \"https://hunter2@example.invalid/\"]\n\tinsteadOf = short:\n"+
		"[credential]\n\thelper = \"!f() { echo password=hunter2; }; f\"\n")
	for line := range strings.SplitSeq(`remote -v | remote get-url origin | remote show -n origin | ls-remote --get-url | ls-remote --get-url short:r |
		config --list | config -lz | config github.token | config --get-regexp . | config --type=int github.token | config credential.helper |
		config --get-urlmatch http https://example.invalid/ | var -l | -C .git grep --no-index hunter config | diff --no-index .git/config file |
		diff --no-index .git ../../tmp | blame --contents .git/config file`, "|") {
		if stdout, stderr, _ := w.Try("r", words(t, line)...); !strings.Contains(stdout+stderr, "hunter2") {
			t.Errorf("control: git %s shows no token", line)
		}
		result := w.start(w.request("r", line))
		if shown := result.Stdout.Text + result.Stderr.Text + result.Reason; strings.Contains(shown, "hunter2") || shown == "" {
			t.Errorf("git %s shows %q", line, shown)
		}
	}
	// What is in the files is the user's data, and comes out as it is.
	const text = "https://me:hunter2@example.invalid/r"
	w.Write("r/file", text)
	w.Commit("r")
	w.wantText(w.run("r", "show HEAD:file"), text)
}

func TestSecretSplitAcrossWritesIsMasked(t *testing.T) {
	t.Parallel()
	var out strings.Builder
	m := &masker{out: &out, known: strings.NewReplacer("hunter2", "***")}
	if _, err := io.Copy(m, iotest.OneByteReader(strings.NewReader("a hunter2\nb hunter2"))); err != nil || m.Close() != nil {
		t.Fatal(err)
	}
	if out.String() != "a ***\nb ***" {
		t.Errorf("got %q", out.String())
	}
}
