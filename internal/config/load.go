package config

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"shellgate/internal/environ"
)

// assignment is one value that the user gave, and where.
type assignment struct {
	name   string
	value  Value
	source string
}

// Disabled reports whether SHELLGATE_DISABLED pauses the guard and the plugin.
// It reads no file, so it works even when the settings are broken.
func Disabled(env environ.Env) bool {
	value := env.Get("SHELLGATE_DISABLED")
	return value == "1" || strings.EqualFold(value, "true")
}

// Load returns the effective settings. It is cheap enough to call for each request.
func Load(env environ.Env) (*Settings, error) {
	paths, err := FindPaths(env)
	if err != nil {
		return nil, err
	}
	file, err := readDocument(paths.Settings)
	if err != nil {
		return nil, err
	}
	fromEnv, err := environmentAssignments(env)
	if err != nil {
		return nil, err
	}
	assignments := append(file.assignments(), fromEnv...)

	settings := Defaults()
	if err := settings.apply(assignments); err != nil {
		return nil, err
	}
	if settings.Strict() { // start again, since what the user gave outranks the preset
		settings = strictDefaults()
		if err := settings.apply(assignments); err != nil {
			return nil, err
		}
	}
	settings.Paths = paths
	settings.Enabled = settings.Enabled && !Disabled(env)
	return settings, nil
}

func strictDefaults() *Settings {
	settings, defaults := Defaults(), Defaults().keys()
	settings.UseStrictPreset()
	for i, key := range settings.keys() {
		if !reflect.DeepEqual(key.field.get(), defaults[i].field.get()) {
			settings.noteSource(key.name, "preset strict")
		}
	}
	return settings
}

func (s *Settings) apply(assignments []assignment) error {
	for _, given := range assignments {
		key, err := s.findKey(given.name)
		if err != nil {
			return fmt.Errorf("%s: %w", given.source, err)
		}
		if err := key.field.set(given.value); err != nil {
			return fmt.Errorf("%s: %s: %w", given.source, key.name, err)
		}
		s.noteSource(key.name, given.source)
	}
	return nil
}

func (s *Settings) noteSource(name, source string) {
	if s.sources == nil {
		s.sources = map[string]string{}
	}
	s.sources[name] = source
	if strings.HasPrefix(name, operationsKey+".") {
		s.sources[operationsKey] = source
	}
}

// environmentAssignments reads SHELLGATE_<SECTION>_<KEY>. An unknown key in a
// known section is a mistake; any other SHELLGATE_ name is someone else's.
func environmentAssignments(env environ.Env) ([]assignment, error) {
	var assignments []assignment
	var names map[string]string // by variable
	for variable, value := range env.All() {
		const prefix = "SHELLGATE_"
		if len(variable) < len(prefix) || !strings.EqualFold(variable[:len(prefix)], prefix) || variable == "SHELLGATE_HOME" {
			continue
		}
		if names == nil {
			names = map[string]string{}
			for _, key := range Defaults().keys() {
				names[Variable(key.name)] = key.name
			}
		}
		variable = strings.ToUpper(variable)
		section, _, hasKey := strings.Cut(variable[len(prefix):], "_")
		switch name, known := names[variable]; {
		case known && value != "":
			assignments = append(assignments, assignment{name, value, variable})
		case !known && hasKey && isSection(strings.ToLower(section)):
			return nil, fmt.Errorf("unknown setting %s in the environment; did you mean %s?",
				variable, Nearest(variable, slices.Sorted(maps.Keys(names))))
		}
	}
	return assignments, nil
}

func isSection(name string) bool {
	return slices.ContainsFunc(Defaults().keys(), func(k key) bool { return strings.HasPrefix(k.name, name+".") })
}

// Entry is a setting as the user sees it.
type Entry struct {
	Key    string `json:"key"`
	Value  Value  `json:"value"`
	Source string `json:"source"` // a variable, a file and line, a preset, or "default"
}

// Entries lists every setting.
func (s *Settings) Entries() []Entry {
	var entries []Entry
	for _, key := range s.keys() {
		entries = append(entries, s.entry(key))
	}
	return entries
}

// Entry returns one setting by name.
func (s *Settings) Entry(name string) (Entry, error) {
	key, err := s.findKey(name)
	if err != nil {
		return Entry{}, err
	}
	return s.entry(key), nil
}

func (s *Settings) entry(key key) Entry {
	return Entry{Key: key.name, Value: key.field.get(), Source: cmp.Or(s.sources[key.name], "default")}
}
