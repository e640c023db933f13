package cli

import "errors"

type serveCmd struct{}

func (serveCmd) Run(*app) error { return errors.ErrUnsupported }
