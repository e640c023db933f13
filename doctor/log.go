package doctor

import (
	"context"
	"os"

	"shellgate/internal/journal"
)

func (d *Doctor) checkLog(context.Context) Result {
	if !d.settings.Log.Enabled && !d.settings.Log.Heartbeat {
		return skip("log.enabled is false")
	}
	path := d.settings.LogFile()
	if err := journal.CheckWritable(path); err != nil {
		result := fail("the log cannot be written").withDetails(err.Error(), "calls still run, but leave no trace")
		if d.settings.Log.Path != "" {
			return result.withFix(d.unset("log.path"))
		}
		return result.withFix(d.set("log.path", d.machine.Join(d.machine.Home(), "shellgate.log")))
	}
	if info, err := os.Stat(path); err == nil && info.Size() >= 2*journal.MaxSize {
		return warn("the log has grown to %d MiB without being rotated", info.Size()>>20).
			withFix("# close the program that has it open, and make sure that " + path + ".1 can be replaced")
	}
	return ok("%s can be written", path)
}
