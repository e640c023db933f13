package doctor

import (
	"context"
	"errors"

	"shellgate/internal/journal"
)

// checkLog logs a call of its own, since a file on a full disk still opens.
func (d *Doctor) checkLog(context.Context) Result {
	if !d.settings.Log.Enabled {
		return skip("log.enabled is false")
	}
	var failure error
	path := d.settings.LogFile()
	log := journal.Open(journal.Options{Path: path, Enabled: true, Warn: func(err error) { failure = errors.Unwrap(err) }})
	defer log.Close()
	log.Enter("check", "shellgate doctor log").Exit(journal.Outcome{Status: "ok"})
	if failure == nil {
		return ok("%s can be written", path)
	}
	result := fail("the log cannot be written").withDetails(failure.Error(), "calls still run, but may leave no trace")
	switch home := d.machine.Home(); {
	case d.settings.Log.Path != "":
		return result.withFix("# mend that, or go back to the usual file:", d.unset("log.path"))
	case d.machine.IsAbs(home):
		return result.withFix("# mend that, or move the log:", d.set("log.path", d.machine.Join(home, "shellgate.log")))
	default:
		return result.withFix("# set SHELLGATE_HOME to a folder that you can write")
	}
}
