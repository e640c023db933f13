package cli

import (
	"context"
	"errors"

	"shellgate/launch"
)

type guardCmd struct{}

func (guardCmd) Run(*app) error { return errors.ErrUnsupported }

// guardScript is run --guard. dir is --cwd as it was typed.
func (*app) guardScript(_ context.Context, _ *launch.Launcher, _ launch.Script, _ string) (refusal launch.Result, refused bool) {
	return launch.Failure(errors.ErrUnsupported), true
}
