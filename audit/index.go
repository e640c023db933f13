package audit

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"shellgate/internal/regularfile"
)

// nested lists the places in a work tree that may hold another repository.
type nested struct {
	Gitlinks []string // whether .gitmodules names them or not
	Bare     []string // tracked folders that have a HEAD file
	// Escape is a path that leads out of the work tree. Git never puts one in
	// an index, but reads and writes through one that it finds there.
	Escape string
}

func (n *nested) code(c *codec) {
	c.texts(&n.Gitlinks)
	c.texts(&n.Bare)
	c.text(&n.Escape)
}

func escapes(path []byte) bool {
	for len(path) > 0 {
		end := 0
		for end < len(path) && !os.IsPathSeparator(path[end]) {
			end++
		}
		if end == 0 || path[0] == '.' && (string(path[:end]) == ".." || bytes.EqualFold(path[:end], []byte(".git"))) ||
			end == 2 && path[1] == ':' && runtime.GOOS == "windows" {
			return true
		}
		path = path[min(end+1, len(path)):]
	}
	return false
}

func (n *nested) add(gitlink bool, path []byte) {
	if escapes(path) {
		n.Escape = string(path)
	} else if gitlink {
		n.Gitlinks = append(n.Gitlinks, string(path))
	} else if dir, found := bytes.CutSuffix(path, []byte("/HEAD")); found {
		n.Bare = append(n.Bare, string(dir))
	}
}

// nestedIn reads the index. The list has a cache of its own, because the index
// changes with almost every command and the config almost never.
func (s *Survey) nestedIn(ctx context.Context, repo *Repository) (nested, error) {
	// A smaller index is read faster than a cache file is written.
	const worthAFile = 64 << 10
	index := filepath.Join(repo.GitDir, "index")
	if repo == s.Main && s.IndexFile != "" {
		index = resolve(repo.Root(), s.IndexFile)
	}
	file := s.cacheFile("index", index)
	if list, found := s.auditor.indexes.get(file, s.ttl); found {
		return list, nil
	}
	started := time.Now()
	source, err := regularfile.Open(index)
	if absent(err) {
		return nested{}, nil
	} else if err != nil {
		return nested{}, err
	}
	defer source.Close()
	hashSize := 20
	if repo.format().Value("", "extensions.objectformat") == "sha256" {
		hashSize = 32
	}
	list, size, err := scanIndex(source, hashSize)
	if err != nil {
		if list, err = s.listIndex(ctx, repo); err != nil {
			return nested{}, err
		}
		size = worthAFile
	}
	if s.ttl > 0 {
		s.auditor.indexes.put(file, list, []string{index}, started, size >= worthAFile && !s.request.memoryOnly)
	}
	return list, nil
}

// listIndex asks git, for an index that scanIndex does not take.
func (s *Survey) listIndex(ctx context.Context, repo *Repository) (nested, error) {
	listing, err := s.Query(ctx, repo, nil, "ls-files", "--stage", "-z")
	var list nested
	for line := range strings.SplitSeq(listing, "\x00") {
		_, path, _ := strings.Cut(line, "\t")
		list.add(strings.HasPrefix(line, "160000 "), []byte(path))
	}
	return list, err
}

var errIndexFormat = errors.New("not a self-contained index of version 2 to 4")

// scanIndex reads the format of gitformat-index(5), many times faster than git
// ls-files prints it. It fails on a split or sparse index, and on any other
// with an extension that a reader must understand.
func scanIndex(source io.Reader, hashSize int) (list nested, size int, err error) {
	const (
		statSize     = 40
		modeOffset   = 24
		gitlinkType  = 0o16
		extendedFlag = 0x4000
		lengthMask   = 0xfff
	)
	in := indexReader{Reader: bufio.NewReaderSize(source, 64<<10)}
	header := in.take(12)
	version, count := binary.BigEndian.Uint32(header[4:]), binary.BigEndian.Uint32(header[8:])
	if string(header[:4]) != "DIRC" || version < 2 || version > 4 {
		return list, 0, errIndexFormat
	}
	var path []byte
	for ; count > 0 && in.err == nil; count-- {
		start := in.offset
		fixed := in.take(statSize + hashSize + 2)
		mode, flags := binary.BigEndian.Uint32(fixed[modeOffset:]), binary.BigEndian.Uint16(fixed[statSize+hashSize:])
		if flags&extendedFlag != 0 {
			in.take(2)
		}
		kept := 0
		if version == 4 {
			kept = len(path) - in.varint()
		}
		if kept < 0 || kept > len(path) {
			return list, 0, errIndexFormat
		}
		path = append(path[:kept], in.name()...)
		if min(len(path), lengthMask) != int(flags&lengthMask) {
			return list, 0, errIndexFormat
		}
		if version < 4 {
			in.take((start - in.offset) & 7)
		}
		list.add(mode>>12&0o17 == gitlinkType, path)
	}
	in.skipOptionalExtensions(hashSize)
	return list, in.offset, in.err
}

// indexReader remembers its first error, and returns zeros after it.
type indexReader struct {
	*bufio.Reader
	offset int
	err    error
}

// take returns the next n bytes, which stay valid until the next read.
func (r *indexReader) take(n int) []byte {
	data, err := r.Peek(n)
	if err != nil {
		r.err = err
		return make([]byte, n)
	}
	r.skip(n)
	return data
}

func (r *indexReader) skip(n int) {
	skipped, err := r.Discard(n)
	r.offset += skipped
	if err != nil {
		r.err = err
	}
}

func (r *indexReader) name() []byte {
	data, err := r.ReadSlice(0)
	if err != nil {
		r.err = err
		return nil
	}
	r.offset += len(data)
	return data[:len(data)-1]
}

// varint reads git's offset encoding, which differs from encoding/binary's.
func (r *indexReader) varint() int {
	value := -1
	for more := true; more; {
		b := r.take(1)[0]
		value, more = (value+1)<<7|int(b&0x7f), b&0x80 != 0
	}
	return value
}

func (r *indexReader) skipOptionalExtensions(hashSize int) {
	for r.err == nil {
		if rest, _ := r.Peek(hashSize + 1); len(rest) == hashSize {
			return // only the checksum is left
		}
		header := r.take(8)
		if header[0] < 'A' || header[0] > 'Z' {
			r.err = errIndexFormat
			return
		}
		r.skip(int(binary.BigEndian.Uint32(header[4:])))
	}
}
