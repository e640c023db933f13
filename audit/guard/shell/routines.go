package shell

import (
	"strconv"
	"strings"
)

// routinePrefix starts a value that refers to a routine.
const routinePrefix = "\uFDD2"

// A routine is a function or a script block.
type routine struct {
	body     func(args []string)
	file     string // the script file that defines it
	active   int
	costly   bool     // a call of it took more than a few dozen commands
	assigned []string // the variables that such a call set
}

// define returns a value that refers to body.
func (w *walker) define(body func(args []string)) string {
	w.routines = append(w.routines, &routine{body: body, file: w.file})
	return routinePrefix + strconv.Itoa(len(w.routines)-1)
}

// call runs the routine that value refers to, if it refers to one.
// A costly one that is passed over leaves unknown output and variables.
func (w *walker) call(value string, args []string) bool {
	number, ok := strings.CutPrefix(value, routinePrefix)
	index, isNumber := integer(number)
	if !ok || !isNumber || index < 0 || index >= len(w.routines) {
		return false
	}
	r := w.routines[index]
	passedOver := w.sprawls() && r.file != "" && w.calls > 0 && (r.costly || r.active > 0)
	if r.active < maxRecursion && !passedOver {
		w.enter(r, args)
	} else if w.spend(len(r.assigned)) {
		w.print(Unknown)
		for _, key := range r.assigned {
			w.tested(key)
		}
	}
	return true
}

func (w *walker) enter(r *routine, args []string) {
	const costly = 64 * stepCost
	file, budget, mark := w.file, w.budget, w.mark()
	w.file = r.file
	r.active++
	w.calls++
	r.body(args)
	w.calls--
	r.active--
	if budget-w.budget > costly {
		r.costly, r.assigned = true, w.assignedSince(mark)
	}
	w.keep()
	w.file = file
}
