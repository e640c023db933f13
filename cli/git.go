package cli

import "errors"

type gitCmd struct{}

func (gitCmd) Run(*app) error { return errors.ErrUnsupported }
