//go:build unix

package discover

import (
	"errors"

	"shellgate/internal/environ"
)

func (realSystem) RegistryValue(string, string) (string, error) { return "", errors.ErrUnsupported }
func (realSystem) Drives() []string                             { return nil }
func (realSystem) LogonEnv() (environ.Env, error)               { return environ.Env{}, errors.ErrUnsupported }
func (realSystem) CodePage() int                                { return 0 }
