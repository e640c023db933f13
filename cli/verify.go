package cli

import "errors"

type verifyCmd struct{}

func (verifyCmd) Run(*app) error { return errors.ErrUnsupported }

type verifyHelperCmd struct{}

func (verifyHelperCmd) Run(*app) error { return errors.ErrUnsupported }
