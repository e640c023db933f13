// Package charset names the text encodings that programs on Windows write.
package charset

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// UTF8CodePage is Windows' number for UTF-8.
const UTF8CodePage = 65001

// Charset is an encoding with its Windows code page.
type Charset struct {
	encoding.Encoding
	CodePage int
	aliases  []string
}

// all is a table of our own because x/text's indexes know no code page numbers.
func all() []Charset {
	return []Charset{
		{unicode.UTF8, UTF8CodePage, []string{"utf-8"}},
		{unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), 1200, []string{"utf-16le", "utf-16"}},
		{unicode.UTF16(unicode.BigEndian, unicode.UseBOM), 1201, []string{"utf-16be"}},
		{simplifiedchinese.GBK, 936, []string{"gbk", "gb2312"}},
		{simplifiedchinese.GB18030, 54936, []string{"gb18030"}},
		{traditionalchinese.Big5, 950, []string{"big5"}},
		{japanese.ShiftJIS, 932, []string{"shift_jis", "sjis"}},
		{japanese.EUCJP, 51932, []string{"euc-jp"}},
		{korean.EUCKR, 949, []string{"euc-kr"}},
		{charmap.ISO8859_1, 28591, []string{"iso-8859-1", "latin1"}},
		{charmap.KOI8R, 20866, []string{"koi8-r"}},
		{charmap.CodePage437, 437, nil}, {charmap.CodePage850, 850, nil}, {charmap.CodePage852, 852, nil},
		{charmap.CodePage855, 855, nil}, {charmap.CodePage858, 858, nil}, {charmap.CodePage860, 860, nil},
		{charmap.CodePage862, 862, nil}, {charmap.CodePage863, 863, nil}, {charmap.CodePage865, 865, nil},
		{charmap.CodePage866, 866, nil}, {charmap.Windows874, 874, nil}, {charmap.Windows1250, 1250, nil},
		{charmap.Windows1251, 1251, nil}, {charmap.Windows1252, 1252, nil}, {charmap.Windows1253, 1253, nil},
		{charmap.Windows1254, 1254, nil}, {charmap.Windows1255, 1255, nil}, {charmap.Windows1256, 1256, nil},
		{charmap.Windows1257, 1257, nil}, {charmap.Windows1258, 1258, nil},
	}
}

// Named finds a charset by name, or by code page as in 936, cp936 or windows-1252.
func Named(name string) (Charset, error) {
	plain := func(name string) string {
		return strings.ReplaceAll(strings.ReplaceAll(strings.ToLower(name), "-", ""), "_", "")
	}
	wanted := plain(name)
	number := strings.TrimPrefix(strings.TrimPrefix(strings.TrimPrefix(wanted, "cp"), "windows"), "ibm")
	for _, charset := range all() {
		if number == strconv.Itoa(charset.CodePage) ||
			slices.ContainsFunc(charset.aliases, func(alias string) bool { return plain(alias) == wanted }) {
			return charset, nil
		}
	}
	return Charset{}, fmt.Errorf("unknown encoding %q; use utf-8, utf-16le, gbk, big5, shift_jis, euc-kr or a code page such as cp1252", name)
}

// ForCodePage finds a charset by its Windows code page.
func ForCodePage(codePage int) (Charset, error) {
	return Named("cp" + strconv.Itoa(codePage))
}

// Name returns the charset's usual name, which Named accepts.
func (c Charset) Name() string {
	if len(c.aliases) > 0 {
		return c.aliases[0]
	}
	return "cp" + strconv.Itoa(c.CodePage)
}

// DecodeFile turns a file that starts with a byte order mark, as Notepad and
// PowerShell write them, into plain UTF-8. Any other file is returned as it is.
func DecodeFile(raw []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), raw)
	return text, err
}
