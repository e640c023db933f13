package hosts

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
)

// readFile returns nil for a file that does not exist. Its errors leave out the path.
func readFile(path string) ([]byte, error) {
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, pathErr.Err
	}
	return content, err
}

func sameFile(a, b []byte) bool { return (a == nil) == (b == nil) && bytes.Equal(a, b) }

func digest(content []byte) string {
	sum := sha256.Sum256(content)
	return fmt.Sprintf("%x", sum[:4])
}

// plainText returns content in the form that parts work on, and the function
// that gives edited text the file's own byte order mark and line endings back.
func plainText(content []byte) (text []byte, restyle func([]byte) []byte, err error) {
	if bytes.IndexByte(content, 0) >= 0 {
		return nil, nil, errors.New("it has NUL bytes, as UTF-16 does, and the host reads UTF-8")
	}
	lf, crlf := []byte("\n"), []byte("\r\n")
	text = bytes.TrimPrefix(content, []byte(byteOrderMark))
	mark := content[:len(content)-len(text)]
	ending := lf
	if n := bytes.Count(text, crlf); n > 0 && n == bytes.Count(text, lf) {
		ending, text = crlf, bytes.ReplaceAll(text, crlf, lf)
	}
	open := len(text) > 0 && !bytes.HasSuffix(text, lf)
	if open {
		text = slices.Concat(text, lf)
	}
	return text, func(edited []byte) []byte {
		if open {
			edited = bytes.TrimSuffix(edited, lf)
		}
		return append(append([]byte{}, mark...), bytes.ReplaceAll(edited, lf, ending)...)
	}, nil
}
