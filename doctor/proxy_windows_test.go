package doctor

import (
	"crypto/rand"
	"errors"
	"testing"

	"golang.org/x/sys/windows/registry"
)

func TestReadProxyKey(t *testing.T) {
	path := `Software\shellgate-test-` + rand.Text()
	expect := func(setErr error, want systemProxy) {
		t.Helper()
		if got, err := readProxyKey(path); got != want || setErr != nil || err != nil {
			t.Errorf("got %+v, want %+v: %v", got, want, errors.Join(setErr, err))
		}
	}
	expect(nil, systemProxy{})
	key, _, err := registry.CreateKey(registry.CURRENT_USER, path, registry.SET_VALUE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = key.Close(), registry.DeleteKey(registry.CURRENT_USER, path) })
	expect(key.SetStringValue("ProxyServer", "proxy.test:8080"), systemProxy{})
	expect(key.SetDWordValue("ProxyEnable", 1), systemProxy{server: "proxy.test:8080"})
	expect(key.SetStringValue("AutoConfigURL", "http://proxy.test/pac"), systemProxy{"proxy.test:8080", true})
}
