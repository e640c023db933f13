package doctor

import (
	"context"
	"strings"

	"shellgate/internal/config"
)

func (d *Doctor) checkConfig(context.Context) Result {
	file := d.settings.Paths.Settings
	if err := d.options.SettingsError; err != nil {
		return fail("%v", err).
			withDetails("every command refuses to start until this is mended; the other checks ran with the defaults").
			withFix("# correct that line or variable, or remove a setting from "+file+" with:", "shellgate config unset KEY")
	}
	// Keys only: a value such as proxy.command may hold a secret of no known shape.
	var changed []string
	for _, entry := range d.settings.Entries() {
		if entry.Source != "default" {
			changed = append(changed, entry.Key)
		}
	}
	switch {
	case !d.settings.Enabled:
		result := warn("shellgate is paused: the guard and the host plugin let everything through")
		if config.Disabled(d.machine.Env) {
			return result.withFix(d.unsetVariable("SHELLGATE_DISABLED"))
		}
		return result.withFix(d.unset("enabled"))
	case len(changed) == 0:
		return ok("every setting has its default").withDetails("the file is " + file)
	default:
		return ok("%s chosen, and valid", count(len(changed), "setting is", "settings are")).
			withDetails("the file is "+file, "chosen: "+strings.Join(changed, ", "))
	}
}
