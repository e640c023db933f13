package gitgate

import (
	"bytes"
	"io"
	"slices"
	"strings"

	"shellgate/audit"
	"shellgate/internal/redact"
	"shellgate/internal/wordlist"
)

// masking returns the filter that keeps credentials out of the output, or nil
// if none is needed. The output of the other operations is the user's data,
// such as a patch or an archive, and must not be touched.
func (p *plan) masking() func(io.Writer) io.WriteCloser {
	if p.call.triggers&audit.Transport == 0 && !wordlist.Has("config var remote submodule lfs ls-remote help", p.call.words[0]) {
		return nil
	}
	all := p.config
	for _, repo := range p.survey.Related {
		all = slices.Concat(all, repo.Config)
	}
	if line := strings.Join(p.request.Args, " "); !all.HasSecret() && redact.Secrets(line) == line {
		return nil
	}
	var pairs []string
	for _, entry := range all {
		if !entry.Secret() || wordlist.Has("true false", entry.Value) {
			continue
		}
		_, masked := entry.Masked()
		for line := range strings.FieldsFuncSeq(entry.Value, func(r rune) bool { return r == '\n' || r == '\r' }) {
			pairs = append(pairs, line, masked)
		}
	}
	known := strings.NewReplacer(pairs...)
	return func(out io.Writer) io.WriteCloser { return &masker{out: out, known: known} }
}

// masker holds output back until a line is whole, so that no write splits a secret.
type masker struct {
	out     io.Writer
	known   *strings.Replacer
	pending []byte
}

func (m *masker) Write(data []byte) (int, error) {
	const longestLine = 1 << 20
	end := bytes.LastIndexAny(data, "\n\r\x00") + 1
	if len(m.pending) > longestLine {
		end = len(data)
	}
	if end > 0 {
		m.pending = append(m.pending, data[:end]...)
		if err := m.Close(); err != nil {
			return 0, err
		}
	}
	m.pending = append(m.pending, data[end:]...)
	return len(data), nil
}

// Close writes what is held back.
func (m *masker) Close() error {
	records := strings.Split(m.known.Replace(string(m.pending)), "\x00")
	for i, record := range records {
		records[i] = redact.Secrets(record)
	}
	m.pending = m.pending[:0]
	_, err := io.WriteString(m.out, strings.Join(records, "\x00"))
	return err
}
