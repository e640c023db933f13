package audit

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"shellgate/internal/atomicfile"
)

const (
	cacheVersion     = 1
	cachedInMemory   = 256
	maxCacheFileSize = 32 << 20
	cacheFileLife    = time.Hour
)

// fileState tells one state of a file from the next. A program can put the
// size and the modification time back, but not the change time. The zero value
// is a file that is not there.
type fileState struct {
	Size     int64
	Modified int64
	Changed  int64
	Device   uint64
	File     uint64
}

// settledBy reports whether any write after moment must change the state.
// Two writes within one tick of the file system's clock can leave it the same.
func (s fileState) settledBy(moment time.Time) bool {
	tick := 30 * time.Millisecond
	if s.Changed%int64(10*time.Millisecond) == 0 {
		tick = 3 * time.Second // FAT, HFS+ and some network shares count in seconds
	}
	return s.Changed < moment.Add(-tick).UnixNano() && moment.Sub(time.Unix(0, s.Modified)).Abs() > tick
}

// stamp is the state of one input of a cached value.
type stamp struct {
	Path  string
	State fileState
}

func (s *stamp) code(c *codec) {
	c.text(&s.Path)
	codeNumber(c, &s.State.Size)
	codeNumber(c, &s.State.Modified)
	codeNumber(c, &s.State.Changed)
	codeNumber(c, &s.State.Device)
	codeNumber(c, &s.State.File)
}

func currentState(path string) (state fileState, known bool) {
	state, err := statFile(path)
	return state, err == nil || absent(err)
}

// record is a value with the stamps of all that it was read from.
type record[T any] struct {
	Version int
	Made    int64
	Stamps  []stamp
	Value   T
}

func (r *record[T]) valid(ttl time.Duration) bool {
	age := time.Since(time.Unix(0, r.Made))
	return r.Version == cacheVersion && age >= 0 && age < ttl && len(r.Stamps) > 0 &&
		!slices.ContainsFunc(r.Stamps, func(s stamp) bool {
			state, known := currentState(s.Path)
			return !known || state != s.State
		})
}

// cache holds what was read from a repository, never what was concluded from
// it. Files back the memory, since most calls are processes of their own.
// Whatever goes wrong with a file is a miss.
type cache[T any] struct {
	memory *lru.Cache[string, *record[T]]
	code   func(*T, *codec) // nil if there are no files
}

func (c cache[T]) describe(r *record[T]) func(*codec) {
	return func(to *codec) {
		codeNumber(to, &r.Version)
		codeNumber(to, &r.Made)
		codeList(to, &r.Stamps, (*stamp).code)
		c.code(&r.Value, to)
	}
}

func newCache[T any](code func(*T, *codec)) cache[T] {
	memory, _ := lru.New[string, *record[T]](cachedInMemory) // fails only for a size below 1
	return cache[T]{memory, code}
}

// recall looks in memory only.
func (c cache[T]) recall(file string, ttl time.Duration) (value T, found bool) {
	if held, found := c.memory.Get(file); found && held.valid(ttl) {
		return held.Value, true
	}
	return value, false
}

func (c cache[T]) get(file string, ttl time.Duration) (value T, found bool) {
	if value, found = c.recall(file, ttl); found || ttl <= 0 {
		return value, found
	}
	var stored record[T]
	data, err := readFile(file, maxCacheFileSize)
	if err != nil || !decode(data, c.describe(&stored)) || !stored.valid(ttl) {
		return value, false
	}
	c.memory.Add(file, &stored)
	return stored.Value, true
}

// put keeps a value that was read from inputs, no earlier than started.
func (c cache[T]) put(file string, value T, inputs []string, started time.Time, onDisk bool) {
	fresh := &record[T]{Version: cacheVersion, Made: started.UnixNano(), Value: value}
	slices.Sort(inputs)
	for _, path := range slices.Compact(inputs) {
		state, known := currentState(path)
		if !known || state != (fileState{}) && !state.settledBy(started) {
			return
		}
		fresh.Stamps = append(fresh.Stamps, stamp{path, state})
	}
	c.memory.Add(file, fresh)
	if onDisk {
		_ = atomicfile.WriteCache(file, encode(c.describe(fresh)), 0o600) // the next call misses
		sweep(filepath.Dir(file))
	}
}

// sweep removes the files that have long expired, at most once in their lifetime.
func sweep(dir string) {
	marker := filepath.Join(dir, "swept")
	if info, err := os.Stat(marker); err == nil && time.Since(info.ModTime()) < cacheFileLife {
		return
	}
	entries, _ := os.ReadDir(dir) // what stays behind is tried again next time
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) >= cacheFileLife {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
	_ = atomicfile.WriteCache(marker, nil, 0o600)
}

// digest names a list of strings.
func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:])
}
