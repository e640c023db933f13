//go:build unix

package doctor

func readSystemProxy() (systemProxy, error) { return systemProxy{}, nil }
