package watchdog_test

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"shellgate/internal/proxyprobe"
	"shellgate/internal/proxyprobe/proxytest"
	"shellgate/internal/testprog"
	"shellgate/launch/watchdog"
)

func probe(t *testing.T, url string, timeout time.Duration) error {
	t.Helper()
	probe, err := watchdog.HTTPProbe(url, timeout)
	if err != nil {
		t.Fatal(err)
	}
	return probe(t.Context())
}

func TestAnyAnswerIsASignOfLife(t *testing.T) {
	handlers := http.NewServeMux()
	handlers.HandleFunc("/error", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusInternalServerError) })
	handlers.Handle("/loop", http.RedirectHandler("/loop", http.StatusFound))
	handlers.HandleFunc("/endless", func(w http.ResponseWriter, r *http.Request) {
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	plain, untrusted := httptest.NewServer(handlers), httptest.NewTLSServer(handlers)
	defer plain.Close()
	defer untrusted.Close()
	for _, url := range []string{
		plain.URL, plain.URL + "/error", plain.URL + "/loop", plain.URL + "/endless", untrusted.URL,
		strings.Replace(plain.URL, "http:", "https:", 1), // a mistaken scheme must not get a healthy host killed
		strings.Replace(untrusted.URL, "https:", "http:", 1),
	} {
		if err := probe(t, url, testprog.Patience); err != nil {
			t.Errorf("%s: %v", url, err)
		}
	}
}

func TestSilenceIsNoAnswer(t *testing.T) {
	mute := proxytest.Listen(t, proxytest.Each(func(conn net.Conn) { _, _ = io.Copy(io.Discard, conn) }))
	err := probe(t, "http://ann:hunter2@"+proxyprobe.Loopback(mute)+"/?key=hunter2", 50*time.Millisecond)
	if err == nil || !strings.Contains(err.Error(), "within 50ms") || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("error = %v", err)
	}
	// This is how a port forwarder behaves when what is behind it has gone.
	hangsUp := proxytest.Listen(t, proxytest.Each(func(net.Conn) {}))
	if probe(t, "http://"+proxyprobe.Loopback(hangsUp), testprog.Patience) == nil {
		t.Error("a closed connection counted as an answer")
	}
}

func TestOnlyHTTPURLsAreAccepted(t *testing.T) {
	for _, url := range []string{"", "localhost:3080", "ftp://ann:hunter2@localhost/", "http://", "http://localhost:port/", "http://localhost:99999/"} {
		if _, err := watchdog.HTTPProbe(url, time.Second); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: error = %v", url, err)
		}
	}
}
