package audit

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"shellgate/internal/atomicfile"
)

const (
	cacheVersion     = 2
	cachedInMemory   = 256
	maxCacheFileSize = 1 << 20
	cacheFileLife    = time.Hour
)

// fileState tells one state of a file from the next. A program can put the
// size and the modification time back, but not the change time. The zero value
// is a file that is not there.
type fileState struct {
	Size     int64  `json:"s,omitzero"`
	Modified int64  `json:"m,omitzero"`
	Changed  int64  `json:"c,omitzero"`
	Device   uint64 `json:"d,omitzero"`
	File     uint64 `json:"f,omitzero"`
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
	Path  string    `json:"p"`
	State fileState `json:"s,omitzero"`
}

func currentState(path string) (state fileState, known bool) {
	state, err := statFile(path)
	return state, err == nil || absent(err)
}

// record is a value with the stamps of all that it was read from.
type record[T any] struct {
	Version int     `json:"version"`
	Made    int64   `json:"made"`
	Stamps  []stamp `json:"stamps"`
	Value   T       `json:"value"`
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
}

func newCache[T any]() cache[T] {
	memory, _ := lru.New[string, *record[T]](cachedInMemory) // fails only for a size below 1
	return cache[T]{memory}
}

func (c cache[T]) get(file string, ttl time.Duration) (value T, found bool) {
	if held, found := c.memory.Get(file); found && held.valid(ttl) {
		return held.Value, true
	}
	var stored record[T]
	data, err := readFile(file, maxCacheFileSize)
	if err != nil || json.Unmarshal(data, &stored) != nil || !stored.valid(ttl) {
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
	if !onDisk {
		return
	}
	// JSON replaces bytes that are not UTF-8, and the copy would then name other keys.
	if data, err := json.Marshal(fresh); err == nil && !strings.Contains(string(data), `\ufffd`) {
		_ = atomicfile.WriteCache(file, data, 0o600) // the next call misses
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
