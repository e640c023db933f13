package proxyprobe

import (
	"io"
	"net"
	"testing"

	"shellgate/internal/proxyprobe/proxytest"
)

func TestProbe(t *testing.T) {
	silent := proxytest.Each(func(conn net.Conn) { _, _ = io.Copy(io.Discard, conn) })
	for name, test := range map[string]struct {
		port int
		want Protocol
	}{
		"http":   {proxytest.Listen(t, proxytest.HTTP("")), HTTP},
		"socks":  {proxytest.Listen(t, proxytest.SOCKS("")), SOCKS},
		"other":  {proxytest.Listen(t, proxytest.Other()), Unknown},
		"silent": {proxytest.Listen(t, silent), Unknown},
		"closed": {proxytest.FreePort(t), Closed},
	} {
		t.Run(name, func(t *testing.T) {
			if got := Probe(t.Context(), Loopback(test.port), HTTP); got != test.want {
				t.Errorf("Probe = %s, want %s", got, test.want)
			}
			if got := Listening(t.Context(), Loopback(test.port)); got != (test.want != Closed) {
				t.Errorf("Listening = %v", got)
			}
		})
	}
}
