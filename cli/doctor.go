package cli

import "errors"

type doctorCmd struct{}

func (doctorCmd) Run(*app) error { return errors.ErrUnsupported }
