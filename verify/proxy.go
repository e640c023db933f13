package verify

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

const portTaken = "the port is taken"

func proxying() []experiment {
	viaHTTP := []need{gitCommand("remote-http")}
	prepare := steps(repository, originBehindProxy)
	return []experiment{
		{name: "listening-port", needs: viaHTTP, prepare: prepare, control: startOnTakenPort, treatment: useListeningPort},
		{name: "started-command", needs: viaHTTP, prepare: prepare, control: fetchThroughDeadPort, treatment: startProxy},
		{name: "no-command", needs: viaHTTP, prepare: prepare, control: fetchThroughDeadPort, treatment: refuseDeadPort},
		{name: "never-listens", prepare: prepare, control: leaveSilentCommand, treatment: killSilentCommand},
	}
}

// originBehindProxy names the remote so that it does not count as loopback,
// which no proxy serves, while a direct connection still stays on this machine.
func originBehindProxy(l *lab) {
	const host = "origin.invalid"
	port := l.serveHTTP(answering(fromOrigin))
	l.addRemote("origin", "http://"+host+":"+port+"/repo.git")
	l.configure(userConfig, "http.curloptResolve", host+":"+port+":127.0.0.1")
}

// freePort returns a port that the lab opened and closed again.
func (l *lab) freePort() string {
	listener, ok := l.listen()
	if !ok || !l.ok(listener.Close()) {
		return "0"
	}
	return portOf(listener)
}

func (l *lab) useProxy(port string, helperArgs ...string) {
	var err error
	l.settings.Proxy.Port, err = strconv.Atoi(port)
	l.ok(err)
	if len(helperArgs) > 0 {
		l.settings.Proxy.Command = `"` + l.site.executable + `" ` + HelperCommand + " " + strings.Join(helperArgs, " ")
	}
}

func (l *lab) listThroughProxy() error {
	_, err := prints(fromProxy)(l, l.gatedGit(l.arguments(listOrigin)...))
	return err
}

func startOnTakenPort(l *lab) (string, error) {
	port := l.serveHTTP(answering(fromProxy))
	r := l.finish(l.command(l.site.executable, HelperCommand, "proxy", l.tether().port, port))
	if !r.failed() || !strings.Contains(r.stderr, portTaken) {
		return "", fmt.Errorf("want a second proxy to find its port taken, but %v", r)
	}
	return "a second proxy cannot start", nil
}

func useListeningPort(l *lab) (string, error) {
	l.useProxy(l.serveHTTP(answering(fromProxy)), "mark", `"`+l.path(markerFile)+`"`)
	for range 2 { // the second call shows that the first has left it running
		if err := l.listThroughProxy(); err != nil {
			return "", err
		}
	}
	if l.exists(markerFile) {
		return "", errors.New("proxy.command was started although the port listens")
	}
	return "used, and left running", nil
}

func fetchThroughDeadPort(l *lab) (string, error) {
	port := l.freePort()
	l.env = l.env.With("http_proxy", "http://"+loopback(port))
	if r := l.plainGit(l.arguments(listOrigin)...); !r.failed() || !strings.Contains(r.stderr, "127.0.0.1") {
		return "", fmt.Errorf("want git to fail at the dead proxy, but %v", r)
	}
	return "git cannot connect", nil
}

func startProxy(l *lab) (string, error) {
	t, port := l.tether(), l.freePort()
	l.useProxy(port, "proxy", t.port, port)
	l.settings.Proxy.StartTimeout = patience
	if err := l.listThroughProxy(); err != nil {
		return "", err
	}
	proxy, err := t.await(l.ctx)
	if err != nil {
		return "", err
	}
	if !proxy.ends() {
		return "", errors.New("the proxy that was started is left running")
	}
	return "started, used, then stopped", nil
}

func refuseDeadPort(l *lab) (string, error) {
	const setting = "proxy.command"
	l.useProxy(l.freePort())
	if r := l.gatedGit(l.arguments(listOrigin)...); r.ending == exited || !strings.Contains(r.reason, setting) {
		return "", fmt.Errorf("want a refusal that names %s, but %v", setting, r)
	}
	return "refused, naming " + setting, nil
}

func leaveSilentCommand(l *lab) (string, error) {
	t := l.tether()
	silent := l.command(l.site.executable, HelperCommand, "hold", t.port)
	if err := l.start(silent); err != nil {
		return "", err
	}
	defer silent.Wait() //nolint:errcheck // it reports the kill
	defer l.close()
	c, err := t.await(l.ctx)
	if err != nil {
		return "", err
	}
	if !c.alive() {
		return "", errors.New("the command ends by itself")
	}
	return "the command runs on", nil
}

// killSilentCommand lengthens the wait until the command has time to start.
func killSilentCommand(l *lab) (string, error) {
	t := l.tether()
	l.useProxy(l.freePort(), "hold", t.port)
	for wait := time.Second / 2; wait < 2*patience; wait *= 2 {
		l.settings.Proxy.StartTimeout = wait
		r := l.gatedGit(l.arguments(listOrigin)...)
		if r.ending == exited || !strings.Contains(r.reason, "proxy") {
			return "", fmt.Errorf("want a refusal that names the proxy, but %v", r)
		}
		select {
		case c := <-t.arrivals:
			if !strings.Contains(r.reason, holding) {
				return "", fmt.Errorf("want the command's output in the refusal, but %v", r)
			}
			if !c.ends() {
				return "", errors.New("the command is left running")
			}
			return "killed, and its output shown", nil
		default:
		}
	}
	return "", errors.New("the command did not start")
}
