package audit

import (
	"strconv"
	"strings"
)

// A codec writes or reads a cache file: fields that each end with a NUL, which
// neither a path nor git's config can hold. A type describes itself once, for
// both directions. JSON would mangle bytes that are not UTF-8, and its first
// use in a process costs more than the rest of a cached audit.
type codec struct {
	reading bool
	out     []byte
	in      string
	broken  bool
}

func encode(describe func(*codec)) []byte {
	var c codec
	describe(&c)
	return c.out
}

func decode(data []byte, describe func(*codec)) (ok bool) {
	c := codec{reading: true, in: string(data)}
	describe(&c)
	return !c.broken && c.in == ""
}

func (c *codec) text(field *string) {
	if !c.reading {
		c.out = append(append(c.out, *field...), 0)
		return
	}
	var ended bool
	*field, c.in, ended = strings.Cut(c.in, "\x00")
	c.broken = c.broken || !ended
}

func (c *codec) flag(field *bool) {
	text := strconv.FormatBool(*field)
	if c.text(&text); c.reading {
		*field = text == "true"
	}
}

func codeNumber[N int | int64 | uint64](c *codec, field *N) {
	text := strconv.FormatUint(uint64(*field), 16)
	if c.text(&text); c.reading {
		number, err := strconv.ParseUint(text, 16, 64)
		*field, c.broken = N(number), c.broken || err != nil
	}
}

func codeList[T any](c *codec, list *[]T, element func(*T, *codec)) {
	length := len(*list)
	if codeNumber(c, &length); c.reading && length != 0 {
		if c.broken = c.broken || length < 0 || length > len(c.in); c.broken {
			return
		}
		*list = make([]T, length)
	}
	for i := range *list {
		element(&(*list)[i], c)
	}
}

func (c *codec) texts(list *[]string) {
	codeList(c, list, func(field *string, c *codec) { c.text(field) })
}
