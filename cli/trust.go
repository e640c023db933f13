package cli

import "errors"

type trustCmd struct{}

func (trustCmd) Run(*app) error { return errors.ErrUnsupported }
