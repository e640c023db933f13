package config

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// parseLiteral reads one TOML value.
func parseLiteral(literal string) (Value, error) {
	var document struct{ Value Value }
	if err := toml.Unmarshal([]byte("value = "+literal), &document); err != nil {
		return nil, fmt.Errorf("%q is not a TOML value: %w", literal, err)
	}
	return document.Value, nil
}

// asList reads a list. As a string it is a TOML array, or items between commas.
func asList[Item any](value Value, asItem func(Value) (Item, error)) ([]Item, error) {
	var values []any
	switch value := value.(type) {
	case []any:
		values = value
	case string:
		if strings.HasPrefix(value, "[") {
			parsed, err := parseLiteral(value)
			if err != nil {
				return nil, err
			}
			return asList(parsed, asItem)
		}
		for word := range strings.SplitSeq(value, ",") {
			if word = strings.TrimSpace(word); word != "" {
				values = append(values, word)
			}
		}
	default:
		values = []any{value}
	}
	items := make([]Item, len(values))
	for i, value := range values {
		var err error
		if items[i], err = asItem(value); err != nil {
			return nil, err
		}
	}
	return items, nil
}

type textList struct{ target *[]string }

func (f textList) get() Value { return append([]string{}, *f.target...) }

func (f textList) set(value Value) (err error) {
	*f.target, err = asList(value, asText)
	return err
}

type portList struct{ target *[]int }

func (f portList) get() Value { return append([]int{}, *f.target...) }

func (f portList) set(value Value) (err error) {
	*f.target, err = asList(value, func(value Value) (int, error) {
		port, err := asNumber(value, 1, math.MaxUint16)
		return int(port), err
	})
	return err
}

type protectedPaths struct{ target *[]ProtectedPath }

func (f protectedPaths) get() Value { return append([]ProtectedPath{}, *f.target...) }

func (f protectedPaths) set(value Value) (err error) {
	*f.target, err = asList(value, asProtectedPath)
	return err
}

// asProtectedPath reads a row. A bare path is a row that asks.
func asProtectedPath(value Value) (row ProtectedPath, err error) {
	table, ok := value.(map[string]any)
	if !ok {
		table = map[string]any{"path": value, "ask": true}
	}
	fields := map[string]field{"path": text{&row.Path}, "read": flag{&row.Read}, "write": flag{&row.Write}, "ask": flag{&row.Ask}}
	for name, value := range table {
		if name, err = pick(name, []string{"path", "read", "write", "ask"}); err != nil {
			return row, err
		}
		if err = fields[name].set(value); err != nil {
			return row, err
		}
	}
	if row.Path == "" {
		return row, errors.New("a row has no path; write it as {path = '~/secrets', ask = true}")
	}
	return row, nil
}

type operations struct{ target *map[string]Permission }

func (f operations) get() Value {
	if *f.target == nil {
		return map[string]Permission{}
	}
	return *f.target
}

func (f operations) set(value Value) (err error) {
	if literal, ok := value.(string); ok {
		if value, err = parseLiteral(literal); err != nil {
			return err
		}
	}
	table, ok := value.(map[string]any)
	if !ok {
		return fmt.Errorf("%v is not a table; write it as {push = 'allow'}", value)
	}
	for name, value := range table {
		if err := (operationEntry{f, strings.ToLower(name)}).set(value); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

type operationEntry struct {
	operations
	name string
}

func (f operationEntry) get() Value { return string((*f.target)[f.name]) }

func (f operationEntry) set(value Value) error {
	permission, err := pick(value, []Permission{Allow, Ask, Deny})
	if err != nil {
		return err
	}
	if *f.target == nil {
		*f.target = map[string]Permission{}
	}
	(*f.target)[f.name] = permission
	return nil
}
