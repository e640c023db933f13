package cli

import "errors"

type approveCmd struct{}

func (approveCmd) Run(*app) error { return errors.ErrUnsupported }
