// Package proxyprobe asks a port whether it listens and what it speaks. It
// never asks a proxy to connect anywhere, and sends no credentials.
package proxyprobe

import (
	"context"
	"io"
	"net"
	"slices"
	"strconv"
	"time"
)

// Protocol is what was found at an address.
type Protocol string

// The results of a probe.
const (
	Closed  Protocol = "nothing"
	Unknown Protocol = "neither HTTP nor SOCKS5"
	HTTP    Protocol = "HTTP"
	SOCKS   Protocol = "SOCKS5"
)

// IsProxy reports whether git can use the protocol.
func (p Protocol) IsProxy() bool { return p == HTTP || p == SOCKS }

// URL returns the proxy URL of an address that speaks the protocol.
func (p Protocol) URL(address string) string {
	if p == SOCKS {
		return "socks5h://" + address // with the h, names are resolved by the proxy
	}
	return "http://" + address
}

// Loopback returns the address of a port on this machine.
func Loopback(port int) string { return "127.0.0.1:" + strconv.Itoa(port) }

// patience bounds one connection and its answer.
const patience = 2 * time.Second

// Listening reports whether address accepts a connection.
func Listening(ctx context.Context, address string) bool {
	_, connected := exchange(ctx, address, "", 0)
	return connected
}

// Probe finds what address speaks. A port that speaks both counts as the preferred one.
func Probe(ctx context.Context, address string, preferred Protocol) Protocol {
	order := []Protocol{HTTP, SOCKS}
	if preferred == SOCKS {
		slices.Reverse(order)
	}
	for _, protocol := range order {
		request, expected := protocol.greeting()
		switch reply, connected := exchange(ctx, address, request, len(expected)); {
		case !connected && protocol == order[0]:
			return Closed
		case reply == expected:
			return protocol
		}
	}
	return Unknown
}

// greeting returns a request that asks for nothing, and how its reply begins.
func (p Protocol) greeting() (request, reply string) {
	if p == SOCKS {
		return "\x05\x02\x00\x02", "\x05" // version 5; no authentication, or a password
	}
	// Some SOCKS servers take the "P" for a count of 80 bytes and wait for
	// them before they hang up, so the request is longer than that.
	return "OPTIONS * HTTP/1.1\r\nHost: localhost\r\nUser-Agent: shellgate\r\nAccept: */*\r\nConnection: close\r\n\r\n", "HTTP/"
}

// exchange sends a request on a new connection and reads size bytes of the
// reply. Silence, a reset and a short reply all mean "not this protocol".
func exchange(ctx context.Context, address, request string, size int) (reply string, connected bool) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return "", false
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.SetDeadline(time.Now()) })()
	buffer := make([]byte, size)
	if _, err := io.WriteString(conn, request); err != nil {
		return "", true
	}
	n, _ := io.ReadFull(conn, buffer)
	return string(buffer[:n]), true
}
