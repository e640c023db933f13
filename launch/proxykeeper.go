package launch

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"strings"
	"syscall"
	"time"

	"shellgate/discover"
	"shellgate/internal/config"
	"shellgate/internal/environ"
	"shellgate/internal/proxyprobe"
	"shellgate/internal/redact"
)

// The call that starts a proxy may end before the others that use it, so the
// proxy is the child of a helper, its keeper. The keeper reads a proxyOrder,
// answers with a proxyReply, and stops the proxy when its users have gone.
const proxyHelper = helperPrefix + "proxy"

type proxyOrder struct {
	Path, Dir      string
	Args, Env      []string
	Address        string
	Locks          proxyLocks
	Timeout, Grace time.Duration
}

type proxyReply struct {
	Failure string // empty if the proxy listens
}

// proxyProgram resolves proxy.command. A relative path starts from the home
// folder, so that no repository can supply the program.
func (l *Launcher) proxyProgram() (Program, error) {
	words, err := config.SplitCommand(l.Settings.Proxy.Command)
	if err != nil {
		return Program{}, fmt.Errorf("proxy.command: %w", err)
	}
	if len(words) == 0 {
		return Program{}, errors.New("proxy.command names no program; correct or unset it")
	}
	machine := l.Machine
	machine.Dir = l.proxyDir()
	path, err := machine.Program(words[0], l.Settings.Shell)
	if err != nil {
		return Program{}, fmt.Errorf("proxy.command: %w", err)
	}
	return Program{Path: path, Args: words[1:], Env: machine.Env}, nil
}

func (l *Launcher) proxyDir() string {
	if home := l.Machine.Home(); l.Machine.IsDir(home) {
		return home
	}
	return l.Settings.Paths.State
}

// startProxy starts a keeper, and waits for its reply.
func (l *Launcher) startProxy(ctx context.Context, locks proxyLocks, address string) error {
	program, err := l.proxyProgram()
	if err != nil {
		return err
	}
	replies, err := startProxyKeeper(proxyOrder{
		Path: program.Path, Args: program.Args, Env: program.Env.Entries(), Dir: l.proxyDir(),
		Address: address, Locks: locks, Timeout: l.Settings.Proxy.StartTimeout, Grace: l.Settings.Run.Grace,
	})
	if err != nil {
		return fmt.Errorf("start the keeper of proxy.command: %w; start your proxy yourself", err)
	}
	select {
	case <-ctx.Done():
		return fmt.Errorf("wait for proxy.command: %w", context.Cause(ctx))
	case reply := <-replies:
		if reply.Failure != "" {
			return errors.New(reply.Failure)
		}
		return nil
	}
}

func startProxyKeeper(order proxyOrder) (<-chan proxyReply, error) {
	self, selfErr := os.Executable()
	text, textErr := json.Marshal(order)
	if err := errors.Join(selfErr, textErr); err != nil {
		return nil, err
	}
	keeper := exec.Command(self, proxyHelper) //nolint:noctx // it outlives the call
	keeper.Dir, keeper.Env, keeper.SysProcAttr = order.Dir, order.Env, detachedAttributes()
	keeper.Stdin = bytes.NewReader(text)
	output, err := keeper.StdoutPipe()
	if err != nil {
		return nil, err
	}
	keeper.Stderr = keeper.Stdout
	if err := keeper.Start(); err != nil {
		return nil, err
	}
	replies := make(chan proxyReply, 1)
	go func() {
		var reply proxyReply
		if err := json.NewDecoder(output).Decode(&reply); err != nil {
			reply.Failure = fmt.Sprintf("the keeper of proxy.command gave no answer: %v; start your proxy yourself", err)
		}
		replies <- reply
		_ = keeper.Wait() // only to reap it: its reply has said all
	}()
	return replies, nil
}

// keepProxy is the keeper's whole life.
func keepProxy(orders io.Reader) error {
	var order proxyOrder
	if err := json.NewDecoder(orders).Decode(&order); err != nil {
		return err
	}
	// Both locks are left for the process's end to release.
	alive, users := order.Locks.keeper(), order.Locks.users()
	defer runtime.KeepAlive(alive)
	defer runtime.KeepAlive(users)
	// The starter may die before it reads the reply, while other calls need the proxy.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	replies := json.NewEncoder(os.Stdout) //nolint:forbidigo // not printing: a helper's output is a pipe to its starter
	if err := alive.RLock(); err != nil {
		return replies.Encode(proxyReply{Failure: "proxy.command was not started: " + err.Error()})
	}
	wanted, abandon := context.WithCancel(context.Background())
	defer abandon()
	go func() {
		_ = users.Lock() // if users cannot be counted, stopping is what leaks nothing
		abandon()
	}()

	stop, err := order.start(wanted)
	if err != nil {
		return replies.Encode(proxyReply{Failure: err.Error()})
	}
	err = replies.Encode(proxyReply{})
	<-wanted.Done()
	return errors.Join(err, stop())
}

// start runs the proxy until it listens. If it never does, it is stopped.
func (o proxyOrder) start(ctx context.Context) (stop func() error, err error) {
	env := environ.New(o.Env)
	// The resident keeps hold of a command that puts itself in the background.
	launcher := &Launcher{Settings: config.Defaults(), Machine: discover.This(env, o.Dir), Resident: new(Resident)}
	launcher.Settings.Run.Grace = o.Grace
	running, end := context.WithCancel(context.Background())
	output := new(outputTail)
	process, err := launcher.StartProgram(running, Program{Path: o.Path, Args: o.Args, Env: env}, Options{Stdout: output, Stderr: output})
	if err != nil {
		end()
		return nil, fmt.Errorf("proxy.command: %w", err)
	}
	stop = func() error {
		end()
		process.Wait()
		return launcher.Resident.Close()
	}
	if err := o.await(ctx, process); err != nil {
		stopErr := stop()
		return nil, errors.Join(fmt.Errorf("%w; check proxy.command and proxy.port; its output: %s", err, output), stopErr)
	}
	return stop, nil
}

func (o proxyOrder) await(ctx context.Context, process *Process) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	defer time.AfterFunc(o.Timeout, func() {
		fail(fmt.Errorf("proxy.command did not listen on %s within %s (proxy.start_timeout), and was killed", o.Address, o.Timeout))
	}).Stop()
	go func() {
		if result := process.Wait(); !result.Succeeded() {
			fail(fmt.Errorf("proxy.command ended before it listened on %s: %s", o.Address, result.Ending()))
		}
	}()
	for !proxyprobe.Listening(ctx, o.Address) {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(proxyPoll):
		}
	}
	return nil
}

// outputTail keeps the last lines that a process wrote.
type outputTail struct{ text []byte }

func (t *outputTail) Write(data []byte) (int, error) {
	const size = 2 << 10
	if t.text = append(t.text, data...); len(t.text) > size {
		// Part of a line could be part of a secret, which would pass for harmless.
		_, t.text, _ = bytes.Cut(t.text[len(t.text)-size:], []byte("\n"))
	}
	return len(data), nil
}

func (t *outputTail) String() string {
	return cmp.Or(redact.Printable(redact.Secrets(strings.TrimSpace(string(t.text)))), "none")
}
