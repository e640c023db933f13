package launch

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"

	"shellgate/discover/fakesystem"
	"shellgate/internal/charset"
	"shellgate/internal/config"
	"shellgate/internal/testprog"
)

func TestExcerptsAreBoundedAndCutBetweenCharacters(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		valid := rapid.Bool().Draw(t, "valid")
		data := []byte(rapid.StringN(0, 400, -1).Draw(t, "text"))
		if !valid {
			data = rapid.SliceOfN(rapid.Byte(), 0, 400).Draw(t, "bytes")
		}
		e := excerpt{limit: rapid.IntRange(100, 300).Draw(t, "limit")}
		for rest := data; len(rest) > 0; {
			n := rapid.IntRange(1, len(rest)).Draw(t, "write")
			_, _ = e.Write(rest[:n])
			rest = rest[n:]
		}
		text, truncated, replaced := e.text()
		if len(text) > e.limit || !utf8.Valid(text) || valid && (replaced || truncated != (len(data) > e.limit)) {
			t.Fatalf("%d bytes %q, truncated %v, replaced %v", len(text), text, truncated, replaced)
		}
		head, _, _ := bytes.Cut(text, []byte("\n[... "))
		_, tail, _ := bytes.Cut(text, []byte(" omitted ...]\n"))
		omitted := omissionMarker(int64(len(data) - len(head) - len(tail)))
		if valid && (!bytes.HasPrefix(data, head) || !bytes.HasSuffix(data, tail) || truncated != bytes.Contains(text, omitted)) {
			t.Fatalf("%q is not the head and tail of %q", text, data)
		}
	})
}

func readSpill(t *testing.T, output Output) []byte {
	t.Helper()
	if output.SpillPath == nil {
		t.Fatal("no spill file")
	}
	raw, err := os.ReadFile(*output.SpillPath)
	if info, statErr := os.Stat(*output.SpillPath); err != nil || statErr != nil || !onWindows && info.Mode().Perm() != 0o600 {
		t.Fatalf("spill file: %v, %v, %v; want a private one", info, err, statErr)
	}
	return raw
}

func TestLongOutputKeepsHeadAndTailAndSpills(t *testing.T) {
	t.Parallel()
	l := newTestLauncher(t)
	script := "echo first; " + testprog.Bash(t, "flood", "1000000") + "; echo last; exit 3"
	result := runBash(t, l, script)
	out := result.Stdout
	if *result.ExitCode != 3 || out.Bytes != 1000011 || !out.Truncated || len(out.Text) > 64000 || len(out.Text) < 63000 ||
		!strings.HasPrefix(out.Text, "first\n") || !strings.HasSuffix(out.Text, "last\n") || len(readSpill(t, out)) != 1000011 {
		t.Errorf("exit code %d, %d bytes, %d of text, truncated %v", *result.ExitCode, out.Bytes, len(out.Text), out.Truncated)
	}

	l.Settings.Run.MaxSpillBytes = 100_000
	result = runBash(t, l, script)
	wantNote(t, result, "only the first 100000 of the 1000011 bytes")
	if raw := readSpill(t, result.Stdout); len(raw) != 100_000 || !bytes.HasPrefix(raw, []byte("first\n")) {
		t.Errorf("the spill file has %d bytes; want the first 100000", len(raw))
	}
}

func TestEndlessOutputIsBounded(t *testing.T) {
	t.Parallel()
	l := newTestLauncher(t, "SHELLGATE_RUN_MAX_SPILL_BYTES=70000", "SHELLGATE_RUN_GRACE=0s")
	result := l.Run(testContext(t), Script{Text: testprog.Bash(t, "flood", "-1")}, Options{Timeout: time.Second})
	if out := result.Stdout; result.Outcome != TimedOut || len(out.Text) > 64000 || out.Truncated && len(readSpill(t, out)) > 70000 {
		t.Errorf("outcome %s with %d bytes of text", result.Outcome, len(out.Text))
	}
}

func TestNowhereToSpillLosesNoExitCode(t *testing.T) {
	needLinux(t)
	l := newTestLauncher(t, "TMPDIR=/proc/none")
	l.Settings.Paths = config.Defaults().Paths
	result := runBash(t, l, testprog.Bash(t, "flood", "1000000")+"; exit 3")
	if wantNote(t, result, "could be saved"); *result.ExitCode != 3 || result.Stdout.Bytes != 1000000 || result.Stdout.SpillPath != nil {
		t.Errorf("exit code %d, %d bytes", *result.ExitCode, result.Stdout.Bytes)
	}
}

func TestOutputIsDecodedOnlyAsTold(t *testing.T) {
	t.Parallel()
	l := newTestLauncher(t)
	run := func(script, encoding string) Result {
		return l.Run(testContext(t), Script{Text: script}, Options{Encoding: encoding})
	}
	const gbk = `echo ok; printf '\xc4'; printf '\xe3\xba\xc3\n'`
	result := run(gbk, "")
	if wantNote(t, result, "--encoding"); !strings.Contains(result.Stdout.Text, "\uFFFD") || string(readSpill(t, result.Stdout)) != "ok\n\xc4\xe3\xba\xc3\n" {
		t.Errorf("got %+v; want replacements, and the raw bytes spilled", result)
	}
	wantExit(t, run(gbk, "CP936"), 0, "ok\n你好\n")
	wantExit(t, run(`printf 'o\0k\0\r\0\n\0'`, "utf-16le"), 0, "ok\n")
	if result := run(`printf '\xe4'; `+testprog.Bash(t, "argv")+`; printf '\xb8\x96\xef\xbf\xbd'`, ""); result.Stdout.Text != "世\uFFFD" || len(result.Notes) > 0 {
		t.Errorf("got %+v; want a character split across reads to survive, with no note", result)
	}
	wantFailure(t, run("true", "klingon"), `unknown encoding "klingon"`)

	var streamed bytes.Buffer
	l.Run(testContext(t), Script{Text: gbk}, Options{Stdout: &streamed})
	l.Run(testContext(t), Script{Text: gbk}, Options{Stdout: &streamed, Encoding: "gbk"})
	if got, want := streamed.String(), "ok\n\xc4\xe3\xba\xc3\nok\n你好\n"; got != want {
		t.Errorf("streamed %q, want %q", got, want)
	}
}

func TestTheSystemsCodePageIsSuggested(t *testing.T) {
	l := &Launcher{Settings: config.Defaults(), Machine: fakesystem.Files().Machine()}
	set, err := charset.Named("utf-8")
	if note := l.newCapture("stdout", set).encodingNote(); err != nil || !strings.HasSuffix(note, "this system's code page, --encoding gbk") {
		t.Errorf("note %q, %v", note, err)
	}
}

func TestOneWriterKeepsTheOrderOfBothOutputs(t *testing.T) {
	t.Parallel()
	var both bytes.Buffer
	newTestLauncher(t).Run(testContext(t), Script{Text: "for i in {1..200}; do echo o; echo e >&2; done"}, Options{Stdout: &both, Stderr: &both})
	if both.String() != strings.Repeat("o\ne\n", 200) {
		t.Errorf("got %q", both.String())
	}
}

func TestDayOldScratchFilesAreSwept(t *testing.T) {
	l := newTestLauncher(t)
	dir := filepath.Join(l.Settings.Paths.Cache, outputFolder)
	old, recent := writeTestFile(t, filepath.Join(dir, "old"), ""), writeTestFile(t, filepath.Join(dir, "recent"), "")
	if err := os.Chtimes(old, time.Time{}, time.Now().Add(-25*time.Hour)); err != nil {
		t.Fatal(err)
	}
	file, err := l.createScratch(outputFolder, "")
	if closeFiles(file); err != nil || l.Machine.IsFile(old) || !l.Machine.IsFile(recent) {
		t.Errorf("%v; want only the old file removed", err)
	}
}
