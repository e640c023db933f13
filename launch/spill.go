package launch

import (
	"cmp"
	"fmt"
	"os"
)

// A spill holds an output's raw bytes: in memory while they are few, then in a private file.
type spill struct {
	launcher    *Launcher
	name        string
	memoryLimit int
	fileLimit   int64

	total   int64
	memory  []byte
	file    *os.File
	written int64
	err     error // the first failure, after which nothing more is kept
}

func (s *spill) add(data []byte) {
	if s.total += int64(len(data)); s.total <= int64(s.memoryLimit) {
		s.memory = append(s.memory, data...)
		return
	}
	s.write(s.memory)
	s.memory = nil
	s.write(data)
}

func (s *spill) write(data []byte) {
	data = data[:min(int64(len(data)), s.fileLimit-s.written)]
	if len(data) == 0 || s.err != nil {
		return
	}
	if s.file == nil {
		if s.file, s.err = s.launcher.createScratch(outputFolder, "."+s.name); s.err != nil {
			return
		}
	}
	var n int
	n, s.err = s.file.Write(data)
	s.written += int64(n)
}

// finish returns the file's path if it is wanted, and a note if it is not whole.
func (s *spill) finish(wanted bool) (path, note string) {
	if wanted {
		s.write(s.memory)
	}
	if s.file != nil {
		path, s.err = s.file.Name(), cmp.Or(s.err, s.file.Close())
	}
	switch {
	case !wanted:
		removeScratch(path)
		return "", ""
	case s.err != nil:
		note = fmt.Sprintf("only %d of the %d bytes of %s could be saved: %v", s.written, s.total, s.name, s.err)
	case s.written < s.total:
		note = fmt.Sprintf("only the first %d of the %d bytes of %s were saved (run.max_spill_bytes); redirect the output to a file to keep it all", s.written, s.total, s.name)
	}
	return path, note
}
