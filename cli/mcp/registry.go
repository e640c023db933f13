package mcp

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// A registry names the jobs or the terminals of a server. Each belongs to an agent, and other
// agents do not see it. The zero value is ready, and is safe for concurrent use.
type registry[Item io.Closer] struct {
	issued  atomic.Int64
	mutex   sync.Mutex
	entries []entry[Item] // oldest first

	// opening is held while an item is counted against its limit, started and added.
	opening sync.Mutex
}

type entry[Item any] struct {
	id, agent string
	item      Item
}

// newID never returns an id twice.
func (r *registry[Item]) newID(prefix string) string {
	return fmt.Sprint(prefix, "-", r.issued.Add(1))
}

func (r *registry[Item]) add(id, agent string, item Item) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.entries = append(r.entries, entry[Item]{id, agent, item})
}

func (r *registry[Item]) of(agent string) []entry[Item] {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return slices.DeleteFunc(slices.Clone(r.entries), func(e entry[Item]) bool { return e.agent != agent })
}

func (r *registry[Item]) find(kind, agent, id string) (item Item, _ error) {
	entries := r.of(agent)
	if i := slices.IndexFunc(entries, func(e entry[Item]) bool { return e.id == id }); i >= 0 {
		return entries[i].item, nil
	}
	if len(entries) == 0 {
		return item, fmt.Errorf("there is no %s %.40q, nor any other; start one", kind, id)
	}
	return item, fmt.Errorf("there is no %s %.40q; use one of: %s", kind, id, idsOf(entries))
}

func idsOf[Item any](entries []entry[Item]) string {
	ids := make([]string, len(entries))
	for i, e := range entries {
		ids[i] = e.id
	}
	return strings.Join(ids, ", ")
}

// close forgets and closes the entries that match, all at once, as each may need its grace.
func (r *registry[Item]) close(matches func(id, agent string) bool) error {
	var closing []Item
	r.mutex.Lock()
	r.entries = slices.DeleteFunc(r.entries, func(e entry[Item]) bool {
		if !matches(e.id, e.agent) {
			return false
		}
		closing = append(closing, e.item)
		return true
	})
	r.mutex.Unlock()

	errs := make([]error, len(closing))
	var all sync.WaitGroup
	for i, item := range closing {
		all.Go(func() { errs[i] = item.Close() })
	}
	all.Wait()
	return errors.Join(errs...)
}

func (r *registry[Item]) closeOne(id string) error {
	return r.close(func(other, _ string) bool { return other == id })
}
