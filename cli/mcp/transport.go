package mcp

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// maxMessageBytes leaves room for the largest script and the escapes that JSON adds to it.
	maxMessageBytes = 32 << 20
	// keptEnds is how much of either end of a bad message is searched for its id.
	keptEnds = 1 << 10
)

// A lineTransport carries one JSON-RPC message a line. The SDK's own transport ends the
// session, and with it every job and terminal, at the first line that it cannot read;
// this one answers that line with an error and goes on.
type lineTransport struct {
	in       *bufio.Reader
	incoming chan jsonrpc.Message
	readErr  error // set before incoming is closed

	writing sync.Mutex
	out     io.Writer

	closed    chan struct{}
	closeOnce sync.Once
}

func newLineTransport(in io.Reader, out io.Writer) *lineTransport {
	return &lineTransport{
		in:       bufio.NewReaderSize(in, 64<<10),
		incoming: make(chan jsonrpc.Message),
		out:      out,
		closed:   make(chan struct{}),
	}
}

// Connect starts reading. A read of standard input cannot be interrupted, so it has a
// goroutine of its own, which ends with the input.
func (t *lineTransport) Connect(context.Context) (sdk.Connection, error) {
	go func() {
		defer close(t.incoming)
		for t.readErr == nil {
			t.readErr = t.receive()
		}
	}()
	return t, nil
}

func (t *lineTransport) Read(ctx context.Context) (jsonrpc.Message, error) {
	select {
	case message, ok := <-t.incoming:
		if !ok {
			t.shut()
			return nil, t.readErr
		}
		return message, nil
	case <-t.closed:
		return nil, io.EOF
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (t *lineTransport) Write(_ context.Context, message jsonrpc.Message) error {
	line, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	return t.writeLine(line)
}

func (t *lineTransport) Close() error {
	t.shut()
	return nil
}

func (t *lineTransport) shut() { t.closeOnce.Do(func() { close(t.closed) }) }

func (*lineTransport) SessionID() string { return "" }

// writeLine gives up soon after the session has ended, so that a client that has stopped
// reading cannot keep the server and its processes alive.
func (t *lineTransport) writeLine(line []byte) error {
	written := make(chan error, 1)
	go func() {
		t.writing.Lock()
		defer t.writing.Unlock()
		_, err := t.out.Write(append(line, '\n'))
		written <- err
	}()
	select {
	case err := <-written:
		return err
	case <-t.closed:
	}
	select {
	case err := <-written:
		return err
	case <-time.After(time.Second):
		return errors.New("the client has stopped reading")
	}
}

// receive handles one line. An error ends the session.
func (t *lineTransport) receive() error {
	line, whole, err := t.readLine()
	if err != nil {
		return err
	}
	// .NET clients begin their output with a byte order mark.
	line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF")))
	if !whole {
		return t.reject(line, jsonrpc.CodeInvalidRequest, fmt.Sprintf("the message is larger than %d MiB: put large data in a file", maxMessageBytes>>20))
	}
	if len(line) == 0 {
		return nil
	}
	if !json.Valid(line) {
		return t.reject(line, jsonrpc.CodeParseError, "the line is not valid JSON: send one JSON-RPC message a line")
	}
	message, err := jsonrpc.DecodeMessage(line)
	if err != nil {
		return t.reject(line, jsonrpc.CodeInvalidRequest, fmt.Sprintf("the line is not a single JSON-RPC 2.0 message: %v", err))
	}
	select {
	case t.incoming <- message:
		return nil
	case <-t.closed:
		return io.EOF
	}
}

// readLine returns the next line. Of one past the limit it returns the start and the end.
func (t *lineTransport) readLine() (line []byte, whole bool, err error) {
	for size := 0; ; {
		piece, err := t.in.ReadSlice('\n')
		size += len(piece)
		line = append(line, piece...)
		if whole = size <= maxMessageBytes; !whole {
			line = slices.Concat(line[:keptEnds], line[len(line)-keptEnds:])
		}
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
		case errors.Is(err, io.EOF) && size > 0:
			return line, whole, nil
		default:
			return line, whole, err
		}
	}
}

// reject answers a line that cannot be served. The SDK's encoder leaves out an unknown id,
// where JSON-RPC asks for null.
func (t *lineTransport) reject(line []byte, code int64, message string) error {
	answer, err := json.Marshal(struct {
		Version string          `json:"jsonrpc"`
		ID      json.RawMessage `json:"id"`
		Error   jsonrpc.Error   `json:"error"`
	}{"2.0", requestID(line), jsonrpc.Error{Code: code, Message: message}})
	if err != nil {
		return err
	}
	return t.writeLine(answer)
}

// requestID finds the id of a message that cannot be read, so that its sender need not wait
// for a timeout. Clients write it before the parameters, or last. It is nil if there is none.
func requestID(line []byte) json.RawMessage {
	const id = `"id"\s*:\s*(-?\d+|"[\w.:-]*")\s*`
	match := regexp.MustCompile(`^\{(?:\s*"\w+"\s*:\s*"[^"\\]*"\s*,)*\s*` + id + `[,}]`).FindSubmatch(line[:min(len(line), keptEnds)])
	if match == nil {
		match = regexp.MustCompile(`,\s*` + id + `\}$`).FindSubmatch(line[max(len(line)-keptEnds, 0):])
	}
	if match == nil || !json.Valid(match[1]) {
		return nil
	}
	return match[1]
}
