package config

import (
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"time"
	"unicode"

	"shellgate/internal/charset"
)

// Value is a setting's value in TOML's terms: a bool, an integer, a string, or
// a list or table of those.
type Value any

// field converts between one setting and its Value.
type field interface {
	// set also accepts the value as a string, which is how the environment and
	// the command line give it.
	set(Value) error
	get() Value
}

const quotingHint = `in double quotes a backslash starts an escape; write a Windows path in single quotes, as in 'C:\Program Files\Git'`

func asText(value Value) (string, error) {
	text, ok := value.(string)
	if !ok {
		return "", fmt.Errorf("%v is not text; put it in quotes", value)
	}
	if strings.ContainsFunc(text, unicode.IsControl) {
		return "", fmt.Errorf("%q holds a control character: %s", text, quotingHint)
	}
	return text, nil
}

func asBool(value Value) (bool, error) {
	on, err := strconv.ParseBool(strings.ToLower(fmt.Sprint(value)))
	if err != nil {
		return false, fmt.Errorf("%q is not true or false", fmt.Sprint(value))
	}
	return on, nil
}

func asNumber(value Value, least, most int64) (int64, error) {
	n, err := strconv.ParseInt(fmt.Sprint(value), 10, 64)
	if err != nil || n < least || n > most {
		return 0, fmt.Errorf("%q is not a whole number from %d to %d", fmt.Sprint(value), least, most)
	}
	return n, nil
}

func pick[Choice ~string](value Value, choices []Choice) (Choice, error) {
	word := fmt.Sprint(value)
	names := make([]string, len(choices))
	for i, choice := range choices {
		if strings.EqualFold(word, string(choice)) {
			return choice, nil
		}
		names[i] = string(choice)
	}
	return "", fmt.Errorf("%q is not one of %s; did you mean %s?", word, strings.Join(names, ", "), Nearest(word, names))
}

type flag struct{ target *bool }

func (f flag) get() Value { return *f.target }

func (f flag) set(value Value) (err error) {
	*f.target, err = asBool(value)
	return err
}

type text struct{ target *string }

func (f text) get() Value { return *f.target }

func (f text) set(value Value) (err error) {
	*f.target, err = asText(value)
	return err
}

type absolutePath struct{ text }

func (f absolutePath) set(value Value) error {
	if err := f.text.set(value); err != nil {
		return err
	}
	if *f.target != "" && !filepath.IsAbs(*f.target) {
		return fmt.Errorf("%q would move with the working directory; give an absolute path", *f.target)
	}
	return nil
}

type encodingName struct{ text }

func (f encodingName) set(value Value) error {
	if err := f.text.set(value); err != nil {
		return err
	}
	_, err := charset.Named(*f.target)
	return err
}

type commandLine struct{ text }

func (f commandLine) set(value Value) error {
	if err := f.text.set(value); err != nil {
		return err
	}
	_, err := SplitCommand(*f.target)
	return err
}

type number[Int int | int64] struct {
	target      *Int
	least, most int64
}

func (f number[Int]) get() Value { return int64(*f.target) }

func (f number[Int]) set(value Value) error {
	n, err := asNumber(value, f.least, f.most)
	*f.target = Int(n)
	return err
}

const positive = time.Nanosecond

type duration struct {
	target *time.Duration
	least  time.Duration
}

func (f duration) get() Value {
	return strconv.FormatFloat(f.target.Seconds(), 'f', -1, 64) + "s"
}

func (f duration) set(value Value) (err error) {
	word := fmt.Sprint(value)
	if *f.target, err = time.ParseDuration(strings.ToLower(word)); err != nil {
		return fmt.Errorf(`%q is not a duration; give a unit, as in "30s", "1.5s" or "5m"`, word)
	}
	if *f.target < f.least {
		return errors.New(word + " is too short; give a duration above zero")
	}
	return nil
}

type choice[Choice ~string] struct {
	target  *Choice
	choices []Choice
}

func oneOf[Choice ~string](target *Choice, choices ...Choice) field {
	return choice[Choice]{target, choices}
}

func (f choice[Choice]) get() Value { return string(*f.target) }

func (f choice[Choice]) set(value Value) (err error) {
	*f.target, err = pick(value, f.choices)
	return err
}
