package xlsxfmt

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/weft-data/weft/internal/chunked"
)

var (
	errMarkup  = errors.New("its XML is malformed")
	errTooLong = errors.New("a row is longer than the limit of 64 MiB")
)

// pieces returns a function that cuts XML after the end tags of one element, so
// that the pieces can be parsed at the same time.
func pieces(in io.Reader, element string, size int) func() ([]byte, error) {
	var rest []byte
	return func() ([]byte, error) {
		for text := rest; ; {
			more := max(size, len(text))
			if room := chunked.MaxRecordBytes - len(text); room >= 0 {
				more = min(more, room+size) // to look just past the limit
			}
			text = slices.Grow(slices.Clip(text), more)
			n, err := chunked.Fill(in, text[len(text):len(text)+more])
			text, rest = text[:len(text)+n], nil
			if err == io.EOF && len(text) > 0 { //nolint:errorlint // a wrapped EOF is a cut-off file
				return text, nil
			}
			if err != nil {
				return nil, err
			}
			if end := afterLast(text, element); end > 0 {
				rest = text[end:]
				return text[:end], nil
			}
			if isTooLong(text, element) {
				return nil, errTooLong
			}
		}
	}
}

// isTooLong judges a text in which no element ends. Outside an element there may
// be more of it, such as a million rows that have a height and no cells.
func isTooLong(text []byte, element string) bool {
	if len(text) <= chunked.MaxRecordBytes {
		return false
	}
	for t := (tags{text: text}); t.next(); {
		if t.opens(element) && !t.isEmpty {
			return len(text)-t.at > chunked.MaxRecordBytes
		}
	}
	return len(text) > 4*chunked.MaxRecordBytes
}

// afterLast returns the offset after the element's last end tag, or 0. A tag
// inside a comment or CDATA is none.
func afterLast(text []byte, element string) int {
	for {
		at := bytes.LastIndex(text, []byte("</"))
		if at < 0 {
			return 0
		}
		name, _, closed := bytes.Cut(text[at+2:], []byte(">"))
		if text = text[:at]; !closed || string(localName(name)) != element {
			continue
		}
		open := unclosedSection(text)
		if open < 0 {
			return at + len("</>") + len(name)
		}
		text = text[:open]
	}
}

// unclosedSection returns the start of a comment or CDATA that text ends in, or -1.
func unclosedSection(text []byte) int {
	for at := 0; ; {
		skip := bytes.IndexByte(text[at:], '!')
		if skip < 0 {
			return -1
		}
		if at += skip + 1; at >= 2 && text[at-2] == '<' {
			_, length := section(text[at-2:])
			if length < 0 {
				return at - 2
			}
			at += length - 2
		}
	}
}

// section measures the CDATA, comment or instruction that starts text, and
// returns the content of CDATA. The length is -1 if it does not end.
func section(text []byte) (content []byte, length int) {
	const cdata = "<![CDATA["
	closer := ">"
	if bytes.HasPrefix(text, []byte(cdata)) {
		closer = "]]>"
	} else if bytes.HasPrefix(text, []byte("<!--")) {
		closer = "-->"
	}
	end := bytes.Index(text, []byte(closer))
	if end < 0 {
		return nil, -1
	}
	if closer == "]]>" {
		content = text[len(cdata):end]
	}
	return content, end + len(closer)
}

func localName(name []byte) []byte { return name[bytes.IndexByte(name, ':')+1:] }

// tags walks over the tags of a piece of a sheet or of the shared strings. These
// are nearly all of a workbook, and encoding/xml takes several times as long on them.
type tags struct {
	text []byte
	at   int
	err  error

	name      []byte // of the current tag, without its prefix
	isEnd     bool
	isEmpty   bool   // it closes itself
	reference []byte // the attributes r, s and t
	style     []byte
	kind      []byte
}

var endsName = [256]bool{' ': true, '\t': true, '\n': true, '\r': true, '/': true, '>': true, '=': true, ':': true}

// next moves to the next tag. It returns false at the end and after an error.
func (t *tags) next() bool {
	text := t.text
	for t.err == nil {
		i := t.at
		for i < len(text) && text[i] != '<' {
			i++
		}
		if i+1 >= len(text) {
			return false
		}
		if text[i+1] != '!' && text[i+1] != '?' {
			return t.tag(i + 1)
		}
		_, length := section(text[i:])
		if t.at = i + length; length < 0 {
			t.err = errMarkup
		}
	}
	return false
}

func (t *tags) tag(i int) bool {
	text := t.text
	if t.isEnd = text[i] == '/'; t.isEnd {
		i++
	}
	t.name, i = nameAt(text, i)
	t.reference, t.style, t.kind = nil, nil, nil
	for attribute := i; i < len(text); i++ {
		switch c := text[i]; c {
		case '>':
			t.at, t.isEmpty = i+1, text[i-1] == '/'
			return true
		case '"', '\'':
			start := i + 1
			for i = start; i < len(text) && text[i] != c; {
				i++
			}
			t.keep(attribute, text[start:i])
			attribute = i + 1
		}
	}
	t.err = errMarkup
	return false
}

func nameAt(text []byte, start int) (name []byte, end int) {
	for end = start; end < len(text); end++ {
		if endsName[text[end]] {
			if text[end] != ':' {
				break
			}
			start = end + 1
		}
	}
	return text[start:end], end
}

// keep notes the value of the attribute whose name follows an offset.
func (t *tags) keep(at int, value []byte) {
	for t.text[at] <= ' ' {
		at++
	}
	if at+1 == len(t.text) || t.text[at+1] != '=' && t.text[at+1] > ' ' {
		return
	}
	switch t.text[at] {
	case 'r':
		t.reference = value
	case 's':
		t.style = value
	case 't':
		t.kind = value
	}
}

// opens reports whether the current tag starts an element.
func (t *tags) opens(element string) bool { return !t.isEnd && string(t.name) == element }

// inside moves to the next tag and reports whether the element is still open.
func (t *tags) inside(element string) bool {
	if !t.next() {
		t.err = cmp.Or(t.err, errMarkup)
		return false
	}
	return !t.isEnd || string(t.name) != element
}

// appendContent appends the text that follows the current tag.
func (t *tags) appendContent(dst []byte) []byte {
	for !t.isEmpty && t.at < len(t.text) {
		rest := t.text[t.at:]
		plain := 0
		for plain < len(rest)-1 && rest[plain] != '<' && rest[plain] != '&' && rest[plain] != '\r' {
			plain++
		}
		dst, rest, t.at = append(dst, rest[:plain]...), rest[plain:], t.at+plain
		length := -1
		switch {
		case len(rest) < 2:
		case rest[0] == '&':
			dst, length = appendEntity(dst, rest)
		case rest[0] == '\r':
			if length = 1; rest[1] != '\n' {
				dst = append(dst, '\n')
			}
		case rest[1] == '!':
			var content []byte
			content, length = section(rest)
			dst = append(dst, content...)
		default:
			return dst
		}
		if length < 0 {
			t.err = errMarkup
			break
		}
		t.at += length
	}
	return dst
}

var entities = map[string]rune{"amp": '&', "lt": '<', "gt": '>', "quot": '"', "apos": '\''}

// appendEntity decodes the reference that starts text. Its length is -1 if it is none.
func appendEntity(dst, text []byte) (_ []byte, length int) {
	name, _, closed := bytes.Cut(text[1:min(len(text), 32)], []byte(";"))
	r, known := entities[string(name)]
	if digits, numeric := bytes.CutPrefix(name, []byte("#")); numeric {
		base := 10
		if hex, isHex := bytes.CutPrefix(digits, []byte("x")); isHex {
			digits, base = hex, 16
		}
		n, err := strconv.ParseUint(string(digits), base, 31)
		r, known = rune(n), err == nil && utf8.ValidRune(rune(n))
	}
	if !closed || !known {
		return dst, -1
	}
	return utf8.AppendRune(dst, r), len(name) + len("&;")
}

// appendString appends the text of the si or is element that just opened: that
// of all its runs, without the guides to pronunciation.
func (t *tags) appendString(dst []byte, element string) []byte {
	start, phonetic := len(dst), false
	for open := !t.isEmpty; open && t.inside(element); {
		if string(t.name) == "rPh" {
			phonetic = !t.isEnd && !t.isEmpty
		} else if t.opens("t") && !phonetic {
			dst = t.appendContent(dst)
		}
	}
	return unescape(dst, start)
}

// unescape decodes, from an offset on, the _x000D_ that stand for characters
// which XML lacks.
func unescape(text []byte, from int) []byte {
	const size = len("_x000D_")
	if !bytes.Contains(text[from:], []byte("_x")) {
		return text
	}
	decoded := text[:from]
	for rest := text[from:]; len(rest) > 0; {
		r, length := escapedUnit(rest), size
		if utf16.IsSurrogate(r) {
			if r, length = utf16.DecodeRune(r, escapedUnit(rest[size:])), 2*size; r == utf8.RuneError {
				r = -1
			}
		}
		if r < 0 {
			decoded, rest = append(decoded, rest[0]), rest[1:]
		} else {
			decoded, rest = utf8.AppendRune(decoded, r), rest[length:]
		}
	}
	return decoded
}

// escapedUnit returns the UTF-16 unit that text starts by escaping, or -1.
func escapedUnit(text []byte) rune {
	if len(text) >= 7 && text[0] == '_' && text[1] == 'x' && text[6] == '_' {
		if unit, err := strconv.ParseUint(string(text[2:6]), 16, 16); err == nil {
			return rune(unit)
		}
	}
	return -1
}
