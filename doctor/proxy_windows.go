package doctor

import (
	"errors"

	"golang.org/x/sys/windows/registry"
)

func readSystemProxy() (systemProxy, error) {
	return readProxyKey(`Software\Microsoft\Windows\CurrentVersion\Internet Settings`)
}

func readProxyKey(path string) (systemProxy, error) {
	key, err := registry.OpenKey(registry.CURRENT_USER, path, registry.QUERY_VALUE)
	if err != nil {
		return systemProxy{}, unlessUnset(err)
	}
	defer key.Close()
	enabled, _, enabledErr := key.GetIntegerValue("ProxyEnable")
	server, _, serverErr := key.GetStringValue("ProxyServer")
	script, _, scriptErr := key.GetStringValue("AutoConfigURL")
	if enabled == 0 {
		server = ""
	}
	return systemProxy{server, script != ""}, errors.Join(unlessUnset(enabledErr), unlessUnset(serverErr), unlessUnset(scriptErr))
}

func unlessUnset(err error) error {
	if errors.Is(err, registry.ErrNotExist) {
		return nil
	}
	return err
}
