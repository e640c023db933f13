package launch

import (
	"errors"
	"io"
	"slices"
	"sync"
)

// Resident is what a long-lived process keeps between calls: shells that wait
// for their script, and the processes that finished calls left running. The zero
// value is ready, and is safe for concurrent use.
type Resident struct {
	mutex     sync.Mutex
	closed    bool
	spares    []*spare // oldest first
	starting  int      // spares that are on their way
	survivors []*child
	work      sync.WaitGroup
}

// Close ends every waiting shell and every survivor.
func (r *Resident) Close() error {
	r.mutex.Lock()
	spares, survivors := r.spares, r.survivors
	r.closed, r.spares, r.survivors = true, nil, nil
	r.mutex.Unlock()

	var errs []error
	for _, spare := range spares {
		errs = append(errs, spare.discard())
	}
	for _, survivor := range survivors {
		errs = append(errs, survivor.endSurvivors())
	}
	r.work.Wait()
	return errors.Join(errs...)
}

// keep takes over a finished call's tree, and reads the pipes that it still holds.
func (r *Resident) keep(finished *child, held []*stream) {
	finished.detach()
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.closed {
		_ = finished.endSurvivors() // Close has returned, so nobody is left to tell
		return
	}
	r.survivors = slices.DeleteFunc(r.survivors, (*child).releaseIfEmpty)
	r.survivors = append(r.survivors, finished)
	for _, stream := range held {
		resumeReading(stream.pipe)
		r.work.Go(func() {
			_, _ = io.Copy(io.Discard, stream.pipe) // until its writers go, or we close it
		})
	}
}

func (c *child) releaseIfEmpty() bool {
	if members, err := c.members(); err != nil || len(members) > 0 {
		return false
	}
	c.release()
	c.closePipes()
	return true
}

func (c *child) endSurvivors() error {
	defer c.closePipes()
	defer c.release()
	return c.end(0)
}
