package mcp_test

import (
	"fmt"
	"net"
	"path/filepath"
	"testing"

	"shellgate/internal/proxyprobe"
	"shellgate/internal/proxyprobe/proxytest"
	"shellgate/internal/testprog"
)

// proxyStandIn is the first argument that makes the test binary a proxy.
const proxyStandIn = "proxy-stand-in"

func serveAsProxy(address, pidFile string) (exitCode int) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return 1
	}
	go proxytest.SOCKS("")(listener)
	return testprog.Run([]string{"sleep", pidFile})
}

func TestAStartedProxyLastsAsLongAsItsUsers(t *testing.T) {
	u := newUser(t, setup{})
	port, pidFile := proxytest.FreePort(t), filepath.Join(u.home, "proxy.pid")
	address := proxyprobe.Loopback(port)
	u.configure(fmt.Sprintf("[run]\ngrace = '100ms'\n[proxy]\napply = 'all'\nport = %d\nscan_ports = [%[1]d]\ncommand = '\"%s\" %s %s \"%s\"'",
		port, testprog.Argv(t)[0], proxyStandIn, address, pidFile))
	s := u.connect(setup{})

	terminal := s.openTerminal("bash")
	terminal.play(step{"echo $HTTPS_PROXY", "socks5h://" + address + "\n", 0})
	pid := testprog.Pid(t, pidFile)
	equal(t, "a script's proxy", s.run("echo $HTTPS_PROXY").text, "socks5h://"+address+"\n")
	equal(t, "whether the terminal keeps the proxy", testprog.Alive(pid), true)
	s.must("terminal_close", args{"terminal_id": terminal.id})
	awaitEnd(t, "the terminal's proxy", pid)

	equal(t, "whether the proxy's id is forgotten", removed(pidFile), true)
	sleeper, _ := s.sleeper("job")
	s.startJob(sleeper)
	pid = testprog.Pid(t, pidFile)
	s.server.hangUp(t)
	awaitEnd(t, "the job's proxy", pid)
}
