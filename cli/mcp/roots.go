package mcp

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"shellgate/discover"
)

// roots remembers the folders that the client has open, until it says that they have changed.
type roots struct {
	mutex sync.Mutex
	known bool
	epoch int // counts changes, so that a reply from before one is not kept
	dirs  []string
}

func (r *roots) forget() {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.known = false
	r.epoch++
}

// get returns the folders, which it fetches if they are not known.
func (r *roots) get(fetch func() ([]string, error)) ([]string, error) {
	r.mutex.Lock()
	known, epoch, dirs := r.known, r.epoch, r.dirs
	r.mutex.Unlock()
	if known {
		return dirs, nil
	}
	dirs, err := fetch()
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if err == nil && epoch == r.epoch {
		r.known, r.dirs = true, dirs
	}
	return dirs, err
}

// locate settles the call's workspace, and returns workdir as an absolute path.
// Of several roots, the one that holds workdir is the workspace.
func (c *call) locate(ctx context.Context, workdir string) (string, error) {
	dirs, err := c.clientRoots(ctx)
	if err != nil {
		return "", err
	}
	if len(dirs) > 0 {
		c.enter(dirs[0])
	}
	machine := c.launcher.Machine
	dir := machine.NativePath(workdir)
	if i := slices.IndexFunc(dirs, func(root string) bool { return machine.Within(dir, root) }); i > 0 {
		c.enter(dirs[i])
	}
	return dir, nil
}

//nolint:staticcheck // the protocol has deprecated roots, but hosts still name their project that way
func (c *call) clientRoots(ctx context.Context) ([]string, error) {
	if c.request == nil || c.host.Workspace != "" || c.server.Workspace != "" {
		return nil, nil
	}
	return c.server.roots.get(func() ([]string, error) {
		if abilities := c.request.ClientCapabilities(); abilities == nil || abilities.RootsV2 == nil {
			return nil, nil
		}
		const patience = 10 * time.Second
		ctx, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		reply, err := ask(ctx, c, "roots", &sdk.ListRootsParams{}, func(ctx context.Context) (*sdk.ListRootsResult, error) {
			return c.request.Session.ListRoots(ctx, nil)
		})
		if lacksMethod(err) {
			return nil, nil
		}
		if _, ok := errors.AsType[*question](err); err != nil && !ok {
			err = fmt.Errorf("the client did not list its roots, so the workspace is not known: %w; start the server with --workspace", err)
		}
		if err != nil {
			return nil, err
		}
		var dirs []string
		for _, root := range reply.Roots {
			if dir := rootFolder(c.launcher.Machine, root.URI); c.launcher.Machine.IsDir(dir) {
				dirs = append(dirs, dir)
			}
		}
		return dirs, nil
	})
}

// rootFolder returns the path in a file: URI, or "". Hosts often write one by putting
// "file://" before a path, with no escapes and, on Windows, with backslashes.
func rootFolder(machine discover.Machine, uri string) string {
	path, ok := strings.CutPrefix(uri, "file://")
	if !ok {
		return ""
	}
	path = strings.TrimPrefix(path, "localhost/")
	native := func(path string) string {
		path = strings.TrimPrefix(path, "/")
		switch {
		case !machine.Windows():
			return machine.Clean("/" + path)
		case strings.HasPrefix(path[min(1, len(path)):], ":"):
			return machine.NativePath(path)
		}
		return machine.NativePath("//" + strings.TrimLeft(path, `/\`))
	}
	if unescaped, err := url.PathUnescape(path); err == nil && !machine.IsDir(native(path)) {
		path = unescaped
	}
	return native(path)
}
