package launch

import (
	"errors"
	"os"
)

func enlargePipe(*os.File, int) {}

func (l *Launcher) anonymousFile() (*os.File, error) {
	file, err := l.createScratch(scriptFolder, "")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}
