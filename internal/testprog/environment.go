package testprog

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"shellgate/internal/environ"
)

// Variables returns the NAME=VALUE entries that keep a child away from the
// user's own settings, trust, log and git config, and let it find its tools.
func Variables(home string) []string {
	entries := []string{
		"HOME=" + home, "USERPROFILE=" + home, "SHELLGATE_HOME=" + filepath.Join(home, ".shellgate"),
		"APPDATA=" + filepath.Join(home, "AppData", "Roaming"), "LOCALAPPDATA=" + filepath.Join(home, "AppData", "Local"),
		"POWERSHELL_TELEMETRY_OPTOUT=1", "GORACE=atexit_sleep_ms=0",
	}
	for _, name := range []string{
		"PATH", "PATHEXT", "SystemRoot", "SystemDrive", "windir", "ComSpec", "ProgramFiles", "ProgramData",
		"TEMP", "TMP", "DOTNET_ROOT", "TEST_NODE_MODULES", "WINELOADER",
	} {
		if value := os.Getenv(name); value != "" {
			entries = append(entries, name+"="+value)
		}
	}
	return entries
}

// Env returns Variables for a new, empty home folder.
func Env(t testing.TB) environ.Env {
	t.Helper()
	return environ.New(Variables(t.TempDir()))
}

// UnderWine reports whether the test is a Windows program run by Wine.
func UnderWine() bool { return runtime.GOOS == "windows" && os.Getenv("WINELOADER") != "" }

// Need returns the path of an optional program, or skips the test. Where
// TEST_REQUIRE_TOOLS is set, as in CI on Linux, a missing program is a failure.
func Need(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		Missing(t, program+" is not on PATH; install it to run this test")
	}
	return path
}

// NodeModules returns the folder of the Node packages that tests use, or skips the test as Need does.
func NodeModules(t testing.TB) string {
	t.Helper()
	Need(t, "node")
	dir := os.Getenv("TEST_NODE_MODULES")
	if dir == "" {
		Missing(t, "TEST_NODE_MODULES is not set; run `npm ci --legacy-peer-deps --ignore-scripts` in testdata/node, and set it to that node_modules")
	}
	return dir
}

// Missing skips the test for the lack of something optional, or fails it as Need does.
func Missing(t testing.TB, reason string) {
	t.Helper()
	if os.Getenv("TEST_REQUIRE_TOOLS") != "" && !UnderWine() {
		t.Fatal(reason)
	}
	t.Skip(reason)
}
