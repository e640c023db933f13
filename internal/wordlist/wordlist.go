// Package wordlist searches lists that are written as one string, with spaces
// between the words. Unlike a slice or a map, such a list can be a constant.
package wordlist

import "strings"

// Has reports whether word is one of the words of list.
func Has(list, word string) bool {
	for start := 0; word != ""; start++ {
		i := strings.Index(list[min(start, len(list)):], word)
		if i < 0 {
			break
		}
		start += i
		if end := start + len(word); (start == 0 || list[start-1] == ' ') && (end == len(list) || list[end] == ' ') {
			return !strings.Contains(word, " ")
		}
	}
	return false
}
