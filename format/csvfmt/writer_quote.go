package csvfmt

import (
	"bytes"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weft-data/weft/internal/bytescan"
	"github.com/weft-data/weft/internal/vector"
)

// misleads reports whether text needs quotes where it may be all that a line
// holds, so that a reader could take it for a blank line or another dialect.
func (w writer) misleads(text []byte) bool {
	return len(text) == 0 || len(bytes.TrimSpace(text)) < len(text) ||
		bytes.ContainsAny(text, alwaysQuoted+usualDelimiters) || bytes.Contains(text, []byte(w.delimiter))
}

// quoting spells each value of any type and then sees whether it needs quotes.
func (w writer) quoting(format vector.Formatter) vector.Formatter {
	var text []byte
	return func(dst []byte, row int) []byte {
		if text = format(text[:0], row); w.misleads(text) {
			return appendInQuotes(dst, text)
		}
		return append(dst, text...)
	}
}

func appendInQuotes(dst, text []byte) []byte {
	dst = append(dst, '"')
	for {
		quote := bytes.IndexByte(text, '"')
		if quote < 0 {
			return append(append(dst, text...), '"')
		}
		dst, text = append(append(dst, text[:quote+1]...), '"'), text[quote+1:]
	}
}

// textCell quotes the strings that are empty or hold a quote, a line break or the delimiter.
func (w writer) textCell(column arrow.Array) vector.Cell {
	texts, special, delimiter := vector.TextsOf(column), bytescan.Special{'"', w.delimiter[0]}, []byte(w.delimiter)
	return vector.EscapedCell(column, special, func(dst []byte, row int) []byte {
		text := texts.At(row)
		for rest := text; len(text) > 0; rest = rest[1:] {
			at := special.Index(rest)
			if at < 0 {
				return append(dst, text...)
			}
			if rest = rest[at:]; rest[0] == '"' || rest[0] == '\n' || rest[0] == '\r' || bytes.HasPrefix(rest, delimiter) {
				break
			}
		}
		return appendInQuotes(dst, text)
	})
}
