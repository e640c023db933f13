package cli

import "errors"

type logCmd struct{}

func (logCmd) Run(*app) error { return errors.ErrUnsupported }
