package xlsxfmt

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/weft-data/weft/internal/chunked"
)

var errTooLong = errors.New("a row is longer than the limit of 64 MiB")

// pieces returns a function that cuts XML after the end tags of one element, so
// that the pieces can be parsed at the same time. With no element it cuts before any tag.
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
			if end := lastCut(text, element); end > 0 {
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

func lastCut(text []byte, element string) int {
	if element != "" {
		return afterLast(text, element)
	}
	if open := unclosedSection(text); open >= 0 {
		return open
	}
	return max(bytes.LastIndexByte(text, '<'), 0)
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
