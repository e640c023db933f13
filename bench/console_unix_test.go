//go:build unix

package bench

func haveConsole() error { return nil }
