package cli

import "errors"

type hookCmd struct{}

func (hookCmd) Run(*app) error { return errors.ErrUnsupported }
