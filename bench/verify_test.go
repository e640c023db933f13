package bench

import (
	"runtime"
	"testing"

	"shellgate/internal/testprog"
)

// BenchmarkVerify times a whole run, which must pass. On two Linux cores it should take under 10 s.
func BenchmarkVerify(b *testing.B) {
	rounds := 3
	if runtime.GOOS == "windows" {
		rounds = 1
	}
	compare(b, rounds, process(b, "verify", testprog.Env(b), b.TempDir(), "", built(b, "shellgate"), "verify"))
}
