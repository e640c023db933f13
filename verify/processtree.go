package verify

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"shellgate/internal/config"
	"shellgate/launch"
)

func processTree() []experiment {
	return []experiment{
		survivor("child", "%s; exit", interrupted),
		survivor("pipeline", ": | %s; exit", interrupted),
		survivor("process-group", "set -m; %s & wait", interrupted),
		survivor("orphan", "output=$(%s &)", interrupted),
		survivor("session", "setsid %s & wait", interrupted, program("setsid")),
		survivor("timeout", "%s; exit", timedOut),
		{name: "held-pipe", needs: []need{shell(config.Bash)}, control: waitForHeldPipe, treatment: leaveHeldPipe},
	}
}

// An ender runs a script through launch and has it ended once its child has started.
type ender func(l *lab, script string, t tether) (child, error)

// survivor is a script whose child outlives a kill of the shell. In shape, %s is
// the child, which only force can end. It is the last to be forked, so the kill meets no fork half done.
func survivor(name, shape string, end ender, needs ...need) experiment {
	script := func(l *lab, t tether) string { return fmt.Sprintf(shape, l.helper("cling", t.port)) }
	return experiment{
		name:    name,
		needs:   append(needs, shell(config.Bash)),
		prepare: func(l *lab) { l.settings.Run.Grace = 200 * time.Millisecond },
		control: func(l *lab) (string, error) {
			t := l.tether()
			sh := l.shellCommand(bash(), script(l, t))
			if err := l.start(sh); err != nil {
				return "", err
			}
			c, err := t.await(l.ctx)
			err = errors.Join(err, sh.Process.Kill())
			_ = sh.Wait() // it reports the kill
			if err != nil {
				return "", err
			}
			if !c.alive() {
				return "", errors.New("killing the shell ends its child too")
			}
			return "the child outlives a kill", nil
		},
		treatment: func(l *lab) (string, error) {
			t := l.tether()
			c, err := end(l, script(l, t), t)
			if err != nil {
				return "", err
			}
			if !c.ends() {
				return "", errors.New("the child survives")
			}
			return "the child ends with the shell", nil
		},
	}
}

func interrupted(l *lab, script string, t tether) (child, error) {
	ctx, interrupt := context.WithCancel(l.ctx)
	defer interrupt()
	process, err := l.launcher().Start(ctx, launch.Script{Dialect: config.Bash, Text: script}, launch.Options{})
	if err != nil {
		return child{}, err
	}
	c, err := t.await(l.ctx)
	if err == nil && !c.alive() {
		err = errors.New("the child ended before the shell was interrupted")
	}
	interrupt()
	if r := process.Wait(); err == nil && r.Outcome != launch.Killed {
		err = fmt.Errorf("want the outcome %s, not %s", launch.Killed, r.Outcome)
	}
	return c, err
}

// timedOut lengthens the timeout until the child has time to start.
func timedOut(l *lab, script string, t tether) (child, error) {
	for timeout := time.Second / 2; timeout < 2*patience; timeout *= 2 {
		r := l.launcher().Run(l.ctx, launch.Script{Dialect: config.Bash, Text: script}, launch.Options{Timeout: timeout})
		if r.Outcome != launch.TimedOut {
			return child{}, fmt.Errorf("want the outcome %s, but %v", launch.TimedOut, resultOf(r))
		}
		select {
		case c := <-t.arrivals:
			return c, nil
		default:
		}
	}
	return child{}, errors.New("the child did not start")
}

// daemonScript leaves a child behind that holds the shell's output open.
func daemonScript(l *lab, t tether) string { return l.helper("hold", t.port) + " & echo started" }

func waitForHeldPipe(l *lab) (string, error) {
	output, input, err := os.Pipe()
	if !l.ok(err) {
		return "", err
	}
	defer output.Close()
	t := l.tether()
	sh := l.shellCommand(bash(), daemonScript(l, t))
	sh.Stdout = input
	if err := errors.Join(l.complete(sh), input.Close()); err != nil {
		return "", err
	}
	ended := make(chan error, 1)
	go func() {
		_, err := io.Copy(io.Discard, output)
		ended <- err
	}()
	daemon, err := t.await(l.ctx)
	if err != nil {
		return "", err
	}
	select {
	case err := <-ended:
		return "", errors.Join(errors.New("the output ends although the daemon lives"), err)
	case <-time.After(300 * time.Millisecond):
	}
	l.ok(daemon.conn.Close())
	select {
	case err := <-ended:
		return "the read waits for the daemon", err
	case <-l.ctx.Done():
		return "", errors.New("the output does not end with the daemon")
	}
}

func leaveHeldPipe(l *lab) (string, error) {
	t := l.tether()
	r := l.run(config.Bash, daemonScript(l, t), launch.Options{Timeout: 2 * patience})
	if !r.succeeded() || !strings.Contains(r.stdout, "started") {
		return "", fmt.Errorf("want the shell's output and exit code, but %v", r)
	}
	daemon, err := t.await(l.ctx)
	if err != nil {
		return "", err
	}
	if !daemon.alive() {
		return "", errors.New("the daemon was ended")
	}
	return "returns; the daemon lives on", nil
}
