package doctor

import (
	"net"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"shellgate/internal/proxyprobe/proxytest"
	"shellgate/internal/testprog"
)

func freePort(t *testing.T) string {
	t.Helper()
	return strconv.Itoa(proxytest.FreePort(t))
}

// scanned opens a port, and adds it to the ones that the patient scans.
func (p *patient) scanned(server proxytest.Server) string {
	p.t.Helper()
	port := proxytest.Listen(p.t, server)
	p.Settings.Proxy.ScanPorts = append(p.Settings.Proxy.ScanPorts, port)
	return strconv.Itoa(port)
}

func TestOnlyTheUsersOwnProxiesAreContacted(t *testing.T) {
	p := newPatient(t)
	var connections atomic.Int32
	watched := p.scanned(proxytest.Each(func(net.Conn) { connections.Add(1) }))
	p.git("init")
	p.git("config", "http.proxy", "127.0.0.1:"+watched)
	p.expect("proxy-port", StatusSkip, "no proxy")
	p.set("proxy.port", p.scanned(proxytest.HTTP("")))
	p.expect("proxy-port", StatusOK)
	if n := connections.Load(); n != 0 {
		t.Errorf("%d connections", n)
	}
	p.set("proxy.port", freePort(t))
	p.expect("proxy-port", StatusFail)
	testprog.Eventually(t, "a dead proxy has led to a scan", func() bool { return connections.Load() > 0 })
}

func TestWrongPortIsMended(t *testing.T) {
	for name, misconfigure := range map[string]func(p *patient, port string){
		"settings":    func(p *patient, port string) { p.set("proxy.port", port) },
		"git config":  func(p *patient, port string) { p.git("config", "--global", "http.proxy", "127.0.0.1:"+port) },
		"environment": func(p *patient, port string) { p.setenv("https_proxy=127.0.0.1:"+port, "HTTP_PROXY=127.0.0.1:"+port) },
	} {
		t.Run(name, func(t *testing.T) {
			p := newPatient(t)
			p.scanned(proxytest.Other())
			right, wrong := p.scanned(proxytest.SOCKS("")), freePort(t)
			misconfigure(p, wrong)
			p.mend(p.expect("proxy-port", StatusFail, wrong+", but nothing listens", "answers on port "+right+" (SOCKS5)"))
			p.expect("proxy-port", StatusOK, right, "speaks SOCKS5")

			p.Settings.Proxy.ScanPorts = nil
			misconfigure(p, wrong)
			p.mend(p.expect("proxy-port", StatusFail, "go without"))
			p.expect("proxy-port", StatusSkip)
		})
	}
}

func TestWrongSchemeIsMended(t *testing.T) {
	p := newPatient(t)
	p.setenv("HTTPS_PROXY=http://127.0.0.1:" + p.scanned(proxytest.SOCKS("")))
	p.mend(p.expect("proxy-port", StatusFail, "speaks SOCKS5, which its scheme does not say", "socks5h://"))
	p.expect("proxy-port", StatusOK)
}

func TestListenerThatIsNoProxy(t *testing.T) {
	p := newPatient(t)
	p.set("proxy.port", p.scanned(proxytest.Other()))
	p.expect("proxy-port", StatusFail, "neither HTTP nor SOCKS5")
}

func TestEverySourceIsShownWithTheWinner(t *testing.T) {
	p := newPatient(t)
	live := p.scanned(proxytest.HTTP(""))
	p.systemProxy.server = "http=127.0.0.1:" + freePort(t) + ";https=127.0.0.1:" + live
	p.mend(p.expect("proxy-port", StatusWarn, "git ignores"))
	p.setenv("HTTPS_PROXY=127.0.0.1:" + freePort(t))
	p.git("config", "--global", "http.proxy", "127.0.0.1:"+live)
	p.expect("proxy-port", StatusWarn, "proxy.port wins", "git config http.proxy loses", "HTTPS_PROXY loses", "nothing listens", "Windows' settings (not read by git)")
	p.set("proxy.port", "0")
	p.expect("proxy-port", StatusWarn, "git config http.proxy wins")
	p.git("config", "--global", "http.https://example.com.proxy", "127.0.0.1:"+freePort(t))
	p.expect("proxy-port", StatusFail, "http.https://example.com.proxy wins for its remotes")
}

func TestProxyPasswordsAreMasked(t *testing.T) {
	address := "127.0.0.1:" + freePort(t)
	for _, value := range []string{
		"http://ann:hunter2@" + address, "ann:hunter2@" + address, "http://ann:a@b/c hunter2#@" + address,
		"http://hunter2@" + address, "ftp://ann:hunter2@" + address, "http://ann:hunter2",
	} {
		p := newPatient(t)
		p.scanned(proxytest.HTTP(""))
		p.setenv("HTTPS_PROXY=" + value)
		if text := textOf(p.expect("proxy-port", StatusFail)); strings.Contains(text, "hunter2") {
			t.Errorf("%s gave:\n%s", value, text)
		}
	}
}

func TestProxyCommandIsTried(t *testing.T) {
	p := newPatient(t)
	p.Settings.Proxy.Port = proxytest.FreePort(t)
	p.Settings.Proxy.StartTimeout = testprog.Patience
	p.Settings.Proxy.Command = `"` + p.impostor("proxy", act{Stderr: "no licence", Code: 1}) + `"`
	p.expect("proxy-port", StatusFail, "exit code 1", "no licence")
	p.Settings.Proxy.Command = `"` + p.impostor("proxy", act{Listen: p.Settings.Proxy.Port}) + `"`
	p.expect("proxy-port", StatusOK, "started by proxy.command", "speaks HTTP")
	testprog.Eventually(t, "the keeper has left the home folder", func() bool { return os.RemoveAll(p.Machine.Home()) == nil })
}
