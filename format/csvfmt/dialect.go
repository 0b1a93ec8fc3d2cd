package csvfmt

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/weft-data/weft/format"
	"github.com/weft-data/weft/internal/value"
)

// absent stands for a quote or escape that a dialect lacks.
const absent = value.NoQuote

// dialect is how a file marks its fields.
//
// A quote opens a field only at the field's start, and is text elsewhere. Inside
// quotes it is written twice. An escape takes the meaning from a quote, delimiter,
// line end or escape that follows it, and is text before anything else.
type dialect struct {
	delimiter     string
	quote, escape byte
	spaced        bool // spaces around fields are padding
}

func newDialect(options format.ReadOptions) (d dialect, err error) {
	switch d.delimiter = options.Delimiter; {
	case strings.EqualFold(d.delimiter, "tab") || d.delimiter == `\t`:
		d.delimiter = "\t"
	case d.delimiter != "" && !isDelimiter(d.delimiter):
		return d, fmt.Errorf(`--delimiter takes one character or "tab", not %q`, d.delimiter)
	}
	if d.quote, err = markOption("--quote", options.Quote, '"'); err != nil {
		return d, err
	}
	if d.escape, err = markOption("--escape", options.Escape, absent); d.escape == d.quote {
		d.escape = absent // that is doubling
	}
	if d.clashes(d.delimiter) {
		return d, errors.New("--delimiter must differ from --quote and --escape")
	}
	return d, err
}

func isDelimiter(text string) bool {
	return utf8.ValidString(text) && utf8.RuneCountInString(text) == 1 && !strings.ContainsAny(text, "\x00\r\n")
}

func (d *dialect) clashes(delimiter string) bool {
	return len(delimiter) == 1 && (delimiter[0] == d.quote || delimiter[0] == d.escape)
}

func markOption(flag, option string, usual byte) (byte, error) {
	switch {
	case option == "":
		return usual, nil
	case strings.EqualFold(option, "none"):
		return absent, nil
	case len(option) != 1 || option[0] <= ' ' || option[0] >= utf8.RuneSelf:
		return 0, fmt.Errorf(`%s takes one ASCII character or "none", not %q`, flag, option)
	}
	return option[0], nil
}

func isLineEnd(c byte) bool { return c == '\n' || c == '\r' }

// isPlain reports whether only quotes can make a field differ from its text.
func (d *dialect) isPlain() bool { return !d.spaced && d.escape == absent && len(d.delimiter) == 1 }

func (d *dialect) isEscaped(text []byte, at int) (escaped bool) {
	for ; d.escape != absent && at > 0 && text[at-1] == d.escape; at-- {
		escaped = !escaped
	}
	return escaped
}

func (d *dialect) endsInDelimiter(text []byte) bool {
	start := len(text) - len(d.delimiter)
	return start >= 0 && string(text[start:]) == d.delimiter && !d.isEscaped(text, start)
}

// startsField reports whether a field starts here, given that the place is
// outside quotes. The text starts with a record.
func (d *dialect) startsField(text []byte, at int) bool {
	for d.spaced && at > 0 && text[at-1] == ' ' {
		at--
	}
	return at == 0 || isLineEnd(text[at-1]) && !d.isEscaped(text, at-1) || d.endsInDelimiter(text[:at])
}

// decode rewrites a field in place, and returns where its value lies within it.
// An empty quoted value lies before a quote. It fails if text follows the closing quote.
func (d *dialect) decode(field []byte) (start, end int, ok bool) {
	for d.spaced && start < len(field) && field[start] == ' ' {
		start++
	}
	quoted := start < len(field) && field[start] == d.quote
	rest := field[start:]
	if quoted {
		start, rest = start+1, rest[1:]
	} else if d.spaced {
		rest = bytes.TrimRight(rest, " ")
	}
	for end = start; ; {
		plain := d.plainLength(rest, quoted)
		end += copy(field[end:], rest[:plain])
		switch rest = rest[plain:]; {
		case len(rest) == 0:
			return start, end, true
		case len(rest) > 1 && d.takesMeaning(rest[0], rest[1:]):
			rest = rest[1:]
		case rest[0] == d.quote:
			return start, end, len(bytes.TrimLeft(rest[1:], " \t")) == 0
		}
		field[end], rest = rest[0], rest[1:]
		end++
	}
}

// plainLength returns how much of a field can be copied as it is.
func (d *dialect) plainLength(text []byte, quoted bool) int {
	if quoted {
		text = text[:indexOrEnd(text, d.quote)]
	}
	return indexOrEnd(text, d.escape)
}

func (d *dialect) takesMeaning(mark byte, next []byte) bool {
	return next[0] == d.quote ||
		mark == d.escape && (next[0] == d.escape || isLineEnd(next[0]) || bytes.HasPrefix(next, []byte(d.delimiter)))
}

func indexOrEnd(text []byte, mark byte) int {
	if mark != absent {
		if at := bytes.IndexByte(text, mark); at >= 0 {
			return at
		}
	}
	return len(text)
}
