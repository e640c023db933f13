// Package proxytest provides proxies for tests. They listen on loopback, and
// whatever they are asked for, they connect only to the upstream that they were given.
package proxytest

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"net/netip"
	"testing"
	"time"
)

// A Server serves connections until its listener is closed.
type Server func(net.Listener)

// Listen runs server on a free port until the test ends.
func Listen(t testing.TB, server Server) (port int) {
	t.Helper()
	listener := listen(t)
	t.Cleanup(func() { _ = listener.Close() })
	go server(listener)
	return portOf(listener)
}

// FreePort returns a port that was opened and closed again.
func FreePort(t testing.TB) int {
	t.Helper()
	listener := listen(t)
	defer listener.Close()
	return portOf(listener)
}

func listen(t testing.TB) net.Listener {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	return listener
}

func portOf(listener net.Listener) int {
	return int(netip.MustParseAddrPort(listener.Addr().String()).Port())
}

// HTTP is a forwarding proxy for http URLs.
func HTTP(upstream string) Server {
	forward := &httputil.ReverseProxy{
		Transport: &http.Transport{},
		Rewrite:   func(r *httputil.ProxyRequest) { r.Out.URL.Host = upstream },
	}
	return func(listener net.Listener) {
		server := http.Server{Handler: forward, ReadHeaderTimeout: time.Minute}
		_ = server.Serve(listener) // it ends with the listener
	}
}

// SOCKS is a SOCKS5 proxy that accepts only host names, as socks5h sends them.
func SOCKS(upstream string) Server {
	return Each(func(client net.Conn) {
		in := bufio.NewReader(client)
		if !acceptSOCKS(in, client) {
			return
		}
		server, err := net.Dial("tcp", upstream)
		if err != nil {
			return
		}
		defer server.Close()
		go func() {
			_, _ = io.Copy(server, in)
			_ = server.Close()
		}()
		_, _ = io.Copy(client, server)
	})
}

func acceptSOCKS(in *bufio.Reader, out io.Writer) bool {
	// expect reads a prefix, a count, that many bytes and a trailer, and replies.
	expect := func(prefix string, trailer int, reply string) bool {
		head := make([]byte, len(prefix)+1)
		if _, err := io.ReadFull(in, head); err != nil {
			return false
		}
		if _, err := in.Discard(int(head[len(prefix)]) + trailer); err != nil || string(head[:len(prefix)]) != prefix {
			return false
		}
		_, err := io.WriteString(out, reply)
		return err == nil
	}
	return expect("\x05", 0, "\x05\x00") && expect("\x05\x01\x00\x03", 2, "\x05\x00\x00\x01\x00\x00\x00\x00\x00\x00")
}

// Other is a server that is no proxy.
func Other() Server {
	return Each(func(conn net.Conn) { _, _ = io.WriteString(conn, "220 mail\r\n") })
}

// Each handles every connection on a goroutine of its own, and then closes it.
func Each(handle func(net.Conn)) Server {
	return func(listener net.Listener) {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				defer conn.Close()
				handle(conn)
			}()
		}
	}
}
