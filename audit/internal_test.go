package audit

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"shellgate/internal/testprog"
)

func TestFileThatJustChangedIsNotCached(t *testing.T) {
	t.Parallel()
	input := filepath.Join(t.TempDir(), "config")
	if err := os.WriteFile(input, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	state, err := statFile(input)
	if err != nil {
		t.Fatal(err)
	}
	for after, want := range map[time.Duration]bool{-time.Minute: false, time.Millisecond: false, time.Minute: true} {
		c := newCache[int](nil)
		c.put("key", 1, []string{input}, time.Unix(0, state.Changed).Add(after), false)
		if got := c.memory.Contains("key"); got != want {
			t.Errorf("read %s after the change: cached %v", after, got)
		}
	}
	if coarse := (fileState{Changed: 100e9, Modified: 100e9}); coarse.settledBy(time.Unix(101, 0)) {
		t.Error("a time in whole seconds settled within a second")
	}
}

func TestSweepRemovesOnlyOldFiles(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for name, age := range map[string]time.Duration{"old": 2 * cacheFileLife, "new": 0} {
		path, when := filepath.Join(dir, name), time.Now().Add(-age)
		if os.WriteFile(path, nil, 0o600) != nil || os.Chtimes(path, when, when) != nil {
			t.Fatal("cannot write", path)
		}
	}
	sweep(dir)
	if left, _ := filepath.Glob(filepath.Join(dir, "???")); !slices.Equal(left, []string{filepath.Join(dir, "new")}) {
		t.Errorf("left: %q", left)
	}
}

// Every field is filled, so one that a code method forgets shows.
func TestCacheFileKeepsEveryField(t *testing.T) {
	t.Parallel()
	roundTrip(t, newCache((*snapshot).code))
	roundTrip(t, newCache((*nested).code))
}

func roundTrip[T any](t *testing.T, c cache[T]) {
	t.Helper()
	var written, read record[T]
	fill(reflect.ValueOf(&written).Elem())
	if !decode(encode(c.describe(&written)), c.describe(&read)) || !reflect.DeepEqual(written, read) {
		t.Errorf("wrote %+v, read %+v", written, read)
	}
}

func fill(value reflect.Value) {
	switch value.Kind() {
	case reflect.Struct:
		for _, field := range value.Fields() {
			fill(field)
		}
	case reflect.Slice:
		value.Set(reflect.MakeSlice(value.Type(), 1, 1))
		fill(value.Index(0))
	case reflect.String:
		value.SetString("not UTF-8: \xff\n")
	case reflect.Bool:
		value.SetBool(true)
	default:
		value.Set(reflect.ValueOf(-7).Convert(value.Type()))
	}
}

func FuzzCacheFile(f *testing.F) {
	c := newCache((*snapshot).code)
	var sample record[snapshot]
	fill(reflect.ValueOf(&sample).Elem())
	f.Add(encode(c.describe(&sample)))
	f.Fuzz(func(t *testing.T, file []byte) {
		var first, second record[snapshot]
		if decode(file, c.describe(&first)) && (!decode(encode(c.describe(&first)), c.describe(&second)) || !reflect.DeepEqual(first, second)) {
			t.Errorf("read %+v, then %+v", first, second)
		}
	})
}

func TestStockLFSHook(t *testing.T) {
	t.Parallel()
	const stock = "#!/bin/sh\ncommand -v git-lfs >/dev/null 2>&1 || { printf >&2 \"\\n%s\\n\\n\" \"'git-lfs' was not found.\"; exit 2; }\n" +
		"git lfs pre-push \"$@\"\n"
	for content, want := range map[string]bool{
		stock:               true,
		stock + "program\n": false,
		strings.Replace(stock, "found", "$(program)", 1):           false,
		strings.Replace(stock, "found", "`program`", 1):            false,
		strings.Replace(stock, "found", `"; }; program; { : "`, 1): false,
		strings.Replace(stock, "pre-push", "uninstall", 1):         false,
	} {
		if got := isStockLFSHook("pre-push", content); got != want {
			t.Errorf("stock is %v for:\n%s", got, content)
		}
	}
}

func FuzzScanIndex(f *testing.F) {
	entry := slices.Concat(make([]byte, 24), []byte{0, 0, 0xe0, 0}, make([]byte, 12+20), []byte{0, 1})
	f.Add(slices.Concat([]byte("DIRC\x00\x00\x00\x02\x00\x00\x00\x01"), entry, []byte("a\x00"), make([]byte, 20)))
	f.Add(slices.Concat([]byte("DIRC\x00\x00\x00\x04\xff\xff\xff\xff"), entry, []byte("\xff\xff\xff\xff\xff\xff\xff\xff\xff\x7fa\x00")))
	f.Fuzz(func(t *testing.T, index []byte) {
		if _, size, err := scanIndex(bytes.NewReader(index), 20); err == nil && size+20 != len(index) {
			t.Errorf("accepted %d of %d bytes", size, len(index))
		}
	})
}

func TestKernelFileIsNotRead(t *testing.T) {
	t.Parallel()
	if content, err := readFile(testprog.KernelFile(t), maxHookSize); err != nil || len(content) != 0 {
		t.Errorf("got %q, %v", content, err)
	}
}
