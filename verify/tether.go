package verify

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strconv"
	"time"
)

// patience is how long an event that must come may take.
const patience = 20 * time.Second

func loopback(port string) string { return net.JoinHostPort("127.0.0.1", port) }

func portOf(listener net.Listener) string {
	return strconv.Itoa(int(listener.Addr().(*net.TCPAddr).AddrPort().Port()))
}

// listen opens a loopback port until the lab closes.
func (l *lab) listen() (net.Listener, bool) {
	listener, err := new(net.ListenConfig).Listen(l.ctx, "tcp", loopback("0"))
	if !l.ok(err) {
		return nil, false
	}
	l.onClose(listener)
	return listener, true
}

// accept hands each connection to a new loopback port to serve, and returns the port.
func (l *lab) accept(serve func(net.Conn)) string {
	listener, ok := l.listen()
	if !ok {
		return ""
	}
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return // the lab has closed
			}
			context.AfterFunc(l.ctx, func() { _ = conn.Close() })
			go serve(conn)
		}
	}()
	return portOf(listener)
}

// A tether keeps track of helper processes without knowing their ids. A helper
// echoes on its connection for as long as it lives and exits when that ends,
// so not even a survivor can outlive the run.
type tether struct {
	port     string
	arrivals chan child
}

// A child is a helper process at the end of a tether.
type child struct{ conn net.Conn }

func (l *lab) tether() tether {
	arrivals := make(chan child)
	port := l.accept(func(conn net.Conn) {
		select {
		case arrivals <- child{conn}:
		case <-l.ctx.Done():
		}
	})
	return tether{port, arrivals}
}

// await returns the next helper that starts.
func (t tether) await(ctx context.Context) (child, error) {
	select {
	case c := <-t.arrivals:
		return c, nil
	case <-ctx.Done():
		return child{}, fmt.Errorf("the child did not start: %w", context.Cause(ctx))
	case <-time.After(patience):
		return child{}, errors.New("the child did not start")
	}
}

func (c child) alive() bool {
	if c.conn.SetDeadline(time.Now().Add(patience)) != nil {
		return false
	}
	if _, err := c.conn.Write([]byte{0}); err != nil {
		return false
	}
	_, err := c.conn.Read(make([]byte, 1))
	return err == nil
}

// ends waits for the process to end and reports whether it did.
func (c child) ends() bool {
	if c.conn.SetDeadline(time.Now().Add(patience)) != nil {
		return false
	}
	_, err := io.Copy(io.Discard, c.conn)
	return !errors.Is(err, os.ErrDeadlineExceeded) && !errors.Is(err, net.ErrClosed)
}
