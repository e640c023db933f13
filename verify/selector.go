package verify

import (
	"fmt"
	"slices"
	"strings"

	"shellgate/internal/config"
)

// A Selector names a group, a check, or the checks whose names begin with the
// same whole segments: "transport", "transport/bash", "transport/bash/quotes".
type Selector string

func (s Selector) matches(id ID) bool {
	prefix := strings.TrimSuffix(string(s), "/") + "/"
	return strings.HasPrefix(strings.ToLower(id.String())+"/", strings.ToLower(prefix))
}

func anyMatches(selectors []Selector, id ID) bool {
	return slices.ContainsFunc(selectors, func(s Selector) bool { return s.matches(id) })
}

// List returns the checks that the selectors name, in the order of a report.
// No selector means all of them.
func List(selectors []Selector) ([]ID, error) {
	chosen, err := choose(selectors)
	ids := make([]ID, len(chosen))
	for i, e := range chosen {
		ids[i] = e.id()
	}
	return ids, err
}

func choose(selectors []Selector) ([]experiment, error) {
	all := experiments()
	if len(selectors) == 0 {
		return all, nil
	}
	for _, s := range selectors {
		if !slices.ContainsFunc(all, func(e experiment) bool { return s.matches(e.id()) }) {
			return nil, fmt.Errorf("no group or check is named %q; did you mean %s? `shellgate verify --list` lists them all", s, s.nearest(all))
		}
	}
	return slices.DeleteFunc(all, func(e experiment) bool { return !anyMatches(selectors, e.id()) }), nil
}

func (s Selector) nearest(all []experiment) string {
	var names []string
	for _, e := range all {
		names = append(names, e.group, e.id().String())
	}
	return config.Nearest(string(s), names)
}
