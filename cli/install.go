package cli

import "errors"

type installCmd struct{}

func (installCmd) Run(*app) error { return errors.ErrUnsupported }

type uninstallCmd struct{}

func (uninstallCmd) Run(*app) error { return errors.ErrUnsupported }
