// Package e2e holds tests that run the real hosts against a scripted model,
// with shellgate wired in by its own install command. They need Linux and the
// programs that testdata/node pins, and run in a network with only loopback.
package e2e
