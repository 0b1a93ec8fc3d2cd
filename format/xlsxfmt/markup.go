package xlsxfmt

import (
	"bytes"
	"cmp"
	"errors"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

var errMarkup = errors.New("its XML is malformed")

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

// tags walks over the tags of a piece of a sheet, the shared strings or the styles.
// These are nearly all of a workbook, and encoding/xml takes several times as long.
type tags struct {
	text []byte
	at   int
	err  error

	name       []byte // of the current tag, without its prefix
	attributes []byte // the rest of it
	isEnd      bool
	isEmpty    bool   // it closes itself
	reference  []byte // the attributes r, s and t
	style      []byte
	kind       []byte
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
	for first, attribute := i, i; i < len(text); i++ {
		switch c := text[i]; c {
		case '>':
			t.at, t.isEmpty, t.attributes = i+1, text[i-1] == '/', text[first:i]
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

// attribute returns the value of any attribute of the current tag, with its entities as they are.
func (t *tags) attribute(name string) []byte {
	for rest := t.attributes; ; {
		key, after, _ := bytes.Cut(rest, []byte("="))
		if after = bytes.TrimSpace(after); len(after) == 0 {
			return nil
		}
		var value []byte
		if value, rest, _ = bytes.Cut(after[1:], after[:1]); string(bytes.TrimSpace(key)) == name {
			return value
		}
	}
}

// decoded returns an attribute's value without entities.
func (t *tags) decoded(value []byte) string {
	var text []byte
	for {
		plain, _, found := bytes.Cut(value, []byte("&"))
		if text, value = append(text, plain...), value[len(plain):]; !found {
			return string(text)
		}
		var length int
		if text, length = appendEntity(text, value); length < 0 {
			t.err = errMarkup
			return ""
		}
		value = value[length:]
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
