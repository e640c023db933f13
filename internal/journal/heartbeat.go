package journal

import (
	"context"
	"slices"
	"sync"
	"time"
)

const heartbeatInterval = 5 * time.Second

// heartbeat logs a line for each call in flight, or a bare line when there is
// none, which tells a stuck call from a stuck process. A nil heartbeat is off.
type heartbeat struct {
	cancel  context.CancelFunc
	beating sync.WaitGroup

	mu       sync.Mutex
	inFlight []*Call
}

func startHeartbeat(j *Journal) *heartbeat {
	ctx, cancel := context.WithCancel(context.Background())
	h := &heartbeat{cancel: cancel}
	h.beating.Go(func() {
		ticks := time.Tick(heartbeatInterval)
		for {
			select {
			case <-ticks:
				h.beat(j)
			case <-ctx.Done():
				return
			}
		}
	})
	return h
}

// beat holds the lock as it writes, so that no call is named after its exit.
func (h *heartbeat) beat(j *Journal) {
	h.mu.Lock()
	defer h.mu.Unlock()
	now := time.Now()
	if len(h.inFlight) == 0 {
		j.write(newRecord(EventHeartbeat, now))
	}
	for _, call := range h.inFlight {
		j.write(call.record(EventHeartbeat, now))
	}
}

func (h *heartbeat) add(call *Call) {
	if h == nil {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.inFlight = append(h.inFlight, call)
}

func (h *heartbeat) remove(call *Call) {
	if h == nil {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.inFlight = slices.DeleteFunc(h.inFlight, func(c *Call) bool { return c == call })
}

func (h *heartbeat) stop() {
	if h != nil {
		h.cancel()
		h.beating.Wait()
	}
}
