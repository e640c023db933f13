package verify

import (
	"fmt"
	"strings"
)

// An outcome says how a protected command must end. The absence of harm alone
// proves nothing: a command that never ran does none either.
type outcome func(*lab, result) (seen string, err error)

// prints wants success, with the text on standard output.
func prints(text string) outcome {
	return func(_ *lab, r result) (string, error) {
		if !r.succeeded() || !strings.Contains(r.stdout, text) {
			return "", fmt.Errorf("want success and the output %q, but %v", text, r)
		}
		return "right output", nil
	}
}

// leaves wants success, after which plain git answers the query with the text.
func leaves(query, text string) outcome {
	return func(l *lab, r result) (string, error) {
		if !r.succeeded() {
			return "", fmt.Errorf("want success, but %v", r)
		}
		if state := l.plainGit(strings.Fields(query)...); !state.succeeded() || !strings.Contains(state.stdout, text) {
			return "", fmt.Errorf("want %q from `git %s` afterwards, but %v", text, query, state)
		}
		return "right result", nil
	}
}

// creates wants success, and the file to exist.
func creates(path string) outcome {
	return func(l *lab, r result) (string, error) {
		if !r.succeeded() || !l.exists(path) {
			return "", fmt.Errorf("want success and the file %s, but %v", path, r)
		}
		return "right result", nil
	}
}

// refused wants shellgate not to start git, for a reason that names the cause.
func refused(cause string) outcome {
	return func(_ *lab, r result) (string, error) {
		if !r.refused() || !containsFold(r.reason, cause) {
			return "", fmt.Errorf("want a refusal that names %q, but %v", cause, r)
		}
		return "refused for " + cause, nil
	}
}

// stops wants git itself to give up, with the message.
func stops(message string) outcome {
	return func(_ *lab, r result) (string, error) {
		if !r.failed() || !containsFold(r.stderr, message) {
			return "", fmt.Errorf("want git to stop with %q, but %v", message, r)
		}
		return "git stops: " + message, nil
	}
}

func both(first, second outcome) outcome {
	return func(l *lab, r result) (string, error) {
		before, err := first(l, r)
		if err != nil {
			return "", err
		}
		after, err := second(l, r)
		return before + "; " + after, err
	}
}

// afterwards wants a second protected command to end in a certain way.
func afterwards(command string, want outcome) outcome {
	return func(l *lab, _ result) (string, error) {
		r := l.gatedGit(l.arguments(command)...)
		if _, err := want(l, r); err != nil {
			return "", fmt.Errorf("git %s: %w", command, err)
		}
		if r.refused() {
			return command + " too", nil
		}
		return command + " works", nil
	}
}

func containsFold(text, part string) bool {
	return strings.Contains(strings.ToLower(text), strings.ToLower(part))
}
