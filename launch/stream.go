package launch

import (
	"cmp"
	"errors"
	"io"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/text/transform"

	"shellgate/internal/charset"
)

// A stream carries one of a child's outputs from its pipe to a writer or a capture.
type stream struct {
	name     string
	sink     io.Writer
	wrappers []io.Closer // around the writer or capture, innermost first
	capture  *capture    // nil if the output is streamed
	pipe     *os.File
	stopping atomic.Bool
	done     chan struct{}

	// These may be read once done is closed.
	bytes    int64
	held     bool // the pipe had a writer still when we stopped
	writeErr error
}

func (l *Launcher) newStream(name string, writer io.Writer, options Options) (*stream, error) {
	s := &stream{name: name, sink: writer, done: make(chan struct{})}
	if writer == nil || options.Encoding != "" {
		set, err := charset.Named(cmp.Or(options.Encoding, l.Settings.Run.Encoding))
		if err != nil {
			return nil, err
		}
		if writer == nil {
			s.capture = l.newCapture(name, set)
			s.sink = s.capture
		} else {
			s.wrap(transform.NewWriter(writer, set.NewDecoder()))
		}
	}
	if options.Filter != nil {
		s.wrap(options.Filter(s.sink))
	}
	return s, nil
}

func (s *stream) wrap(wrapper io.WriteCloser) {
	s.sink, s.wrappers = wrapper, append(s.wrappers, wrapper)
}

// start begins to read pipe, which is nil if another stream carries this one's bytes.
func (s *stream) start(pipe *os.File) {
	if s.pipe = pipe; pipe == nil {
		close(s.done)
		return
	}
	go func() {
		defer close(s.done)
		s.pump()
		for _, wrapper := range slices.Backward(s.wrappers) {
			s.writeErr = cmp.Or(s.writeErr, wrapper.Close())
		}
	}()
}

func (s *stream) pump() {
	const smallBuffer, floodBuffer = 4 << 10, 256 << 10
	buffer := make([]byte, smallBuffer)
	for !s.stopping.Load() {
		n, err := s.pipe.Read(buffer)
		if !s.deliver(buffer[:n]) || err != nil && (errors.Is(err, io.EOF) || !s.stopping.Load()) {
			return
		}
		if n == smallBuffer && len(buffer) == smallBuffer {
			buffer = make([]byte, floodBuffer)
			enlargePipe(s.pipe, floodBuffer)
		}
	}
	// All that the shell wrote is in the pipe by now, however slow the sink has been.
	rest, open := readPending(s.pipe)
	s.held = s.deliver(rest) && open
}

// deliver reports whether the sink still takes data. If not, it closes the
// pipe, so that the child finds out as it would without us in between.
func (s *stream) deliver(data []byte) bool {
	if len(data) == 0 {
		return true
	}
	s.bytes += int64(len(data))
	if _, s.writeErr = s.sink.Write(data); s.writeErr != nil {
		closeFiles(s.pipe)
	}
	return s.writeErr == nil
}

// finish waits for the pipe's end until deadline, and then only for what is in
// it. It gives up, returning false, on a sink that still blocks a second after
// the call has expired.
func (s *stream) finish(deadline time.Time, expired <-chan struct{}) bool {
	const retry, patience = 5 * time.Millisecond, time.Second
	timer := time.NewTimer(time.Until(deadline))
	defer timer.Stop()
	var giveUp <-chan time.Time
	for {
		select {
		case <-s.done:
			return true
		case <-timer.C:
			s.stopping.Store(true)
			interruptRead(s.pipe) // again and again, as the read may not have begun
			timer.Reset(retry)
		case <-expired:
			if expired = nil; s.capture == nil {
				giveUp = time.After(patience)
			}
		case <-giveUp:
			return false
		}
	}
}

// output describes a finished stream.
func (s *stream) output() (Output, []string) {
	if s.capture != nil {
		return s.capture.finish()
	}
	if s.writeErr != nil && !isClosedPipe(s.writeErr) {
		return Output{Bytes: s.bytes, Lost: true}, []string{"could not pass " + s.name + " on, so some of it is lost: " + s.writeErr.Error()}
	}
	return Output{Bytes: s.bytes}, nil
}
