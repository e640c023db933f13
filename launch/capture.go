package launch

import (
	"bytes"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/transform"

	"shellgate/internal/charset"
)

// A capture keeps the head and tail of an output as text, and its raw bytes in
// a spill file when the text cannot stand for them. Its memory is bounded, and
// writing to it never fails.
type capture struct {
	name     string
	launcher *Launcher
	charset  charset.Charset
	excerpt  excerpt
	decoder  io.WriteCloser // in front of excerpt; nil for UTF-8, which is checked once cut
	spill    spill
}

func (l *Launcher) newCapture(name string, set charset.Charset) *capture {
	limits := l.Settings.Run
	c := &capture{name: name, launcher: l, charset: set, excerpt: excerpt{limit: limits.MaxOutputBytes}}
	c.spill = spill{launcher: l, name: name, memoryLimit: limits.MaxOutputBytes, fileLimit: limits.MaxSpillBytes}
	if set.CodePage != charset.UTF8CodePage {
		c.decoder = transform.NewWriter(&c.excerpt, set.NewDecoder())
	}
	return c
}

func (c *capture) Write(data []byte) (int, error) {
	c.spill.add(data)
	if c.decoder != nil {
		return c.decoder.Write(data)
	}
	return c.excerpt.Write(data)
}

func (c *capture) finish() (output Output, notes []string) {
	if c.decoder != nil {
		_ = c.decoder.Close() // decoders replace what they cannot read, and an excerpt takes anything
	}
	text, truncated, replaced := c.excerpt.text()
	replaced = replaced || c.decoder != nil && bytes.ContainsRune(text, utf8.RuneError)
	output = Output{Text: string(text), Bytes: c.spill.total, Truncated: truncated}
	if replaced {
		notes = append(notes, c.encodingNote())
	}
	path, note := c.spill.finish(truncated || replaced)
	if path != "" {
		output.SpillPath = &path
	}
	if note != "" {
		notes = append(notes, note)
	}
	return output, notes
}

func (c *capture) encodingNote() string {
	suggestion := "the program's encoding, such as --encoding gbk"
	if system, err := charset.ForCodePage(c.launcher.Machine.System.CodePage()); err == nil && system.CodePage != c.charset.CodePage {
		suggestion = "this system's code page, --encoding " + system.Name()
	}
	return fmt.Sprintf("%s is not valid %s, so some bytes were replaced; spill_path has them raw; try %s", c.name, c.charset.Name(), suggestion)
}
