package verify

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"
)

// HelperCommand is the hidden command under which the program given as
// [Options.Executable] must call [Helper].
const HelperCommand = "verify-helper"

// holding is what a helper prints before it holds.
const holding = "holding on"

// Helper is the program that experiments plant. It returns its exit code.
//
//	mark FILE [ARG...]  create FILE, to show that git or a shell started it
//	exit CODE           exit with CODE
//	hold TETHER         print a line, and live until the connection to the port TETHER ends
//	cling TETHER        live as long, and ignore polite signals
//	proxy TETHER PORT   be an HTTP proxy on PORT for as long
func Helper(ctx context.Context, args []string, stdout io.Writer) (int, error) {
	switch {
	case len(args) >= 2 && args[0] == "mark":
		return 0, touch(args[1])
	case len(args) == 2 && args[0] == "exit":
		return strconv.Atoi(args[1])
	case len(args) == 2 && args[0] == "cling":
		signal.Ignore(syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
		return 0, hold(ctx, args[1])
	case len(args) == 2 && args[0] == "hold":
		if _, err := fmt.Fprintln(stdout, holding); err != nil {
			return 0, err
		}
		return 0, hold(ctx, args[1])
	case len(args) == 3 && args[0] == "proxy":
		return 0, holdAsProxy(ctx, args[1], args[2])
	}
	return 0, errors.New("this command serves `shellgate verify`: run that instead")
}

func touch(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	return file.Close()
}

func hold(ctx context.Context, tetherPort string) error {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", loopback(tetherPort))
	if err != nil {
		return err
	}
	defer conn.Close()
	_, err = io.Copy(conn, conn)
	return err
}

func holdAsProxy(ctx context.Context, tetherPort, port string) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", loopback(port))
	if err != nil {
		return fmt.Errorf("%s: %w", portTaken, err)
	}
	server := &http.Server{Handler: answering(fromProxy), ReadHeaderTimeout: time.Minute}
	defer server.Close()
	go server.Serve(listener) //nolint:errcheck // it ends with ErrServerClosed
	return hold(ctx, tetherPort)
}
