package cli

import "errors"

type watchCmd struct{}

func (watchCmd) Run(*app) error { return errors.ErrUnsupported }
