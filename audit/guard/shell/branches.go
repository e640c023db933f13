package shell

import (
	"maps"
	"slices"
)

// Past these limits a value is simply unknown.
const (
	maxValues       = 8  // that one variable may have
	maxCombinations = 16 // of values that one command is tried with
	maxUnrolled     = 64 // items that a loop is followed for one by one
)

// A fork runs alternatives from one starting state, and then leaves each
// variable with all the values that they gave it.
type fork struct {
	w        *walker
	branches int
	changed  map[string]merged
	output   string
}

type merged struct {
	variable
	branches int // how many changed it
}

func (f *fork) branch(run func()) {
	mark, start, exited := f.w.mark(), len(f.w.output), f.w.exited
	f.w.exited = false
	run()
	f.collect(mark, start)
	f.w.exited = exited
}

// collect notes and undoes what happened since mark.
func (f *fork) collect(mark, outputStart int) {
	w := f.w
	if !w.exited && w.spend(len(w.trail)-mark+len(w.output)-outputStart) {
		seen := map[string]bool{}
		for _, c := range w.trail[mark:] {
			if !seen[c.key] {
				seen[c.key] = true
				f.add(c.key, w.find(c.key))
			}
		}
		if output := string(w.output[outputStart:]); f.branches == 0 {
			f.output = output
		} else if output != f.output {
			f.output = Unknown
		}
		f.branches++
	}
	w.output = w.output[:outputStart]
	w.undo(mark)
}

func (f *fork) add(key string, v variable) {
	if f.changed == nil {
		f.changed = map[string]merged{}
	}
	m, ok := f.changed[key]
	if ok {
		v = union(m.variable, v)
	}
	f.changed[key] = merged{v, m.branches + 1}
}

func (f *fork) join() {
	for _, key := range slices.Sorted(maps.Keys(f.changed)) {
		m := f.changed[key]
		if m.branches < f.branches {
			m.variable = union(m.variable, f.w.find(key))
		}
		f.w.put(key, m.variable)
	}
	f.w.print(f.output)
}

func union(a, b variable) variable {
	a.values = slices.Clip(a.values)
	for _, value := range b.values {
		if !slices.Contains(a.values, value) {
			a.values = append(a.values, value)
		}
	}
	if len(a.values) > maxValues {
		a.values = []string{Unknown}
	}
	a.unset = a.unset && b.unset
	a.exported = a.exported || b.exported
	return a
}

// either follows branches of which exactly one runs.
func (w *walker) either(branches ...func()) {
	f := fork{w: w}
	for _, run := range branches {
		f.branch(run)
	}
	f.join()
}

// maybe follows code that may not run.
func (w *walker) maybe(run func()) { w.either(run, func() {}) }

// andThen follows code that runs if what came before succeeded. Its variables
// may or may not be set afterwards, but for the directory and the output
// success is assumed, or a few lines of "cd a && make && cd .." would leave
// the script anywhere.
func (w *walker) andThen(run func()) {
	var dir variable
	var output string
	var exited bool
	w.maybe(func() {
		if w.capturing {
			output = w.capture(run)
		} else {
			run()
		}
		dir, exited = w.find(dirKey), w.exited
	})
	if !exited {
		w.put(dirKey, dir)
		w.print(output)
	}
}

// repeat follows the body of a loop. A second pass sees what the first one set.
// A variable that the loop sets, as one that parses options does, is not taken to stay empty.
func (w *walker) repeat(body func()) {
	const maxRepeatedDepth = 4 // each level of loops doubles the work
	var assigned []string
	w.maybe(func() {
		before := len(w.trail)
		body()
		if len(w.trail) > before && w.depth <= maxRepeatedDepth {
			w.maybe(body)
		}
		assigned = w.assignedSince(before)
	})
	for _, key := range assigned {
		w.tested(key)
	}
}

// forEach follows the body of a loop with the variable set to each item.
func (w *walker) forEach(key string, items []string, body func()) {
	if len(items) > maxUnrolled {
		items = []string{Unknown}
	}
	for _, item := range items {
		w.set(key, item)
		body()
	}
}

// choices enumerates the combinations of values that a command's variables may have.
type choices struct {
	picks []pick
	next  int
}

type pick struct{ index, of int }

// choose returns the value that the present combination takes from values.
func (w *walker) choose(values []string) string {
	c := w.choices
	if c == nil || w.sprawls() {
		return Unknown
	}
	combinations := len(values)
	for _, p := range c.picks[:c.next] {
		combinations *= p.of
	}
	if combinations > maxCombinations {
		return Unknown
	}
	if c.next == len(c.picks) {
		c.picks = append(c.picks, pick{of: len(values)})
	}
	c.next++
	return values[c.picks[c.next-1].index%len(values)]
}

// item returns an element of a list. An index that is no plain number may select any.
func (w *walker) item(list, index string) string {
	items := splitList(list)
	n, isNumber := integer(index)
	switch {
	case !Known(list) || len(items) == 0 || n < 0 || n >= len(items):
		return Unknown
	case isNumber:
		return items[n]
	}
	return w.choose(items)
}

// advance moves to the next combination, if there is one.
func (c *choices) advance() bool {
	c.next = 0
	for len(c.picks) > 0 {
		last := &c.picks[len(c.picks)-1]
		if last.index++; last.index < last.of {
			return true
		}
		c.picks = c.picks[:len(c.picks)-1]
	}
	return false
}

// eachChoice calls run, which expands and follows one command, once for each
// combination of values of the variables that it reads.
func (w *walker) eachChoice(run func()) {
	if !w.spend(stepCost) {
		return
	}
	outer, empty, exited := w.choices, w.empty, w.exited
	w.choices = &choices{}
	mark, start := w.mark(), len(w.output)
	run()
	if len(w.choices.picks) == 0 {
		w.keep()
	} else {
		f := fork{w: w}
		w.exited = w.exited && !exited
		f.collect(mark, start)
		for w.choices.advance() && w.spend(stepCost) {
			w.empty = empty
			f.branch(run)
		}
		f.join()
		w.exited = exited || f.branches == 0
	}
	w.choices, w.empty = outer, empty
}

// list follows commands joined by && and ||; isAnd tells the operator before each.
func (w *walker) list(length int, isAnd func(i int) bool, run func(i int)) {
	step := func(i int) {
		if i+1 < length {
			w.checking(func() { run(i) })
		} else {
			run(i)
		}
	}
	// A run of && is followed as one, since each command sees all before it.
	first, start := 0, len(w.output)
	for i := 0; i < length; first = i {
		for i++; i < length && isAnd(i); {
			i++
		}
		chain := func() {
			step(first)
			if i > first+1 {
				w.andThen(func() {
					for next := first + 1; next < i; next++ {
						step(next)
					}
				})
			}
		}
		switch {
		case first == 0:
			chain()
		case first == 1 && len(w.output) > start: // in $(pwd || echo .) the answer is the first
			w.capture(func() { w.maybe(chain) })
		default:
			w.maybe(chain)
		}
	}
}
