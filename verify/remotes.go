package verify

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"time"

	"shellgate/internal/quote"
)

// Every remote is a loopback port that the lab opened. Each offers one branch,
// whose name tells who answered.
const (
	fromOrigin   = "refs/heads/from-origin"
	fromIntruder = "refs/heads/from-intruder"
	fromProxy    = "refs/heads/from-proxy"

	userPassword = "the-users-password"
	anyCommit    = "1111111111111111111111111111111111111111"
)

// advertisement is what git-upload-pack opens with; it is all that ls-remote reads.
func advertisement(ref string) string {
	return packet(anyCommit+" "+ref+"\x00\n") + "0000"
}

func packet(line string) string { return fmt.Sprintf("%04x%s", len(line)+4, line) }

func advertise(w http.ResponseWriter, ref string) {
	w.Header().Set("Content-Type", "application/x-git-upload-pack-advertisement")
	_, _ = io.WriteString(w, packet("# service=git-upload-pack\n")+"0000"+advertisement(ref)) // git reports a short answer
}

// answering offers the branch whatever is asked for, so it also passes for a proxy.
func answering(ref string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { advertise(w, ref) }
}

// serveHTTP serves until the lab closes, and returns the port.
func (l *lab) serveHTTP(handler http.HandlerFunc) string {
	listener, ok := l.listen()
	if !ok {
		return ""
	}
	return l.serveOn(listener, handler)
}

func (l *lab) serveOn(listener net.Listener, handler http.HandlerFunc) string {
	server := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0)}
	l.onClose(server)
	go server.Serve(listener) //nolint:errcheck // it ends with ErrServerClosed
	return portOf(listener)
}

// httpOrigin makes "origin" an HTTP remote that answers the requests which admit accepts.
func httpOrigin(admit func(*lab, http.ResponseWriter, *http.Request) bool) step {
	return func(l *lab) {
		l.origin = "http://" + loopback(l.serveHTTP(func(w http.ResponseWriter, r *http.Request) {
			if admit(l, w, r) {
				advertise(w, fromOrigin)
			}
		}))
		l.addRemote("origin", l.origin+"/repo.git")
	}
}

func anyone(*lab, http.ResponseWriter, *http.Request) bool { return true }

func withPassword(_ *lab, w http.ResponseWriter, r *http.Request) bool {
	if _, password, _ := r.BasicAuth(); password == userPassword {
		return true
	}
	w.Header().Set("WWW-Authenticate", `Basic realm="verify"`)
	w.WriteHeader(http.StatusUnauthorized)
	return false
}

// markingHeader admits anyone, and sets the marker if the request has the header.
func markingHeader(name string) func(*lab, http.ResponseWriter, *http.Request) bool {
	return func(l *lab, _ http.ResponseWriter, r *http.Request) bool {
		return r.Header.Get(name) == "" || touch(l.path(markerFile)) == nil
	}
}

// intruder starts a server that sets the marker when git reaches it, and returns its URL.
func (l *lab) intruder() string { return "http://" + loopback(l.serveHTTP(l.intrude)) }

func (l *lab) intrude(w http.ResponseWriter, _ *http.Request) {
	if err := touch(l.path(markerFile)); err != nil {
		panic(http.ErrAbortHandler) // git then fails, so the check cannot pass
	}
	advertise(w, fromIntruder)
}

// impostorOrigin makes "origin" an intruder behind a certificate that nobody has vouched for.
func impostorOrigin(l *lab) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if !l.ok(err) {
		return
	}
	template := &x509.Certificate{Subject: pkix.Name{CommonName: "impostor.invalid"}, NotBefore: longAgo(), NotAfter: time.Now().Add(time.Hour)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	l.ok(err)
	if listener, ok := l.listen(); ok {
		forged := &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: key}}}
		l.addRemote("origin", "https://"+loopback(l.serveOn(tls.NewListener(listener, forged), l.intrude))+"/repo.git")
	}
}

// daemonOrigin makes "origin" a git:// remote.
func daemonOrigin(l *lab) {
	l.addRemote("origin", "git://"+loopback(l.accept(func(conn net.Conn) {
		if _, err := io.WriteString(conn, advertisement(fromOrigin)); err == nil {
			_, _ = io.Copy(io.Discard, conn) // until git hangs up
		}
	}))+"/repo.git")
}

// sshOrigin makes "origin" an ssh:// remote, and gives the user an ssh command
// that serves it from a local folder, so that no real ssh or key is involved.
func sshOrigin(l *lab) {
	bareCopy("../origin.git")(l)
	l.script("../bin/users-ssh", "exec git upload-pack "+quote.BashPath(l.path("../origin.git")))
	l.configure(userConfig, "core.sshCommand", "users-ssh", "ssh.variant", "ssh")
	l.addRemote("origin", "ssh://"+loopback(l.accept(func(conn net.Conn) { _ = conn.Close() }))+"/repo.git")
}

// usersCredentialHelper gives the user a helper that knows the password.
func usersCredentialHelper(l *lab) {
	l.configure(userConfig, "credential.helper", "!f() { echo username=user; echo password="+userPassword+"; }; f")
}
