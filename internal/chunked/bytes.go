package chunked

import (
	"encoding/json"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/weft-data/weft/internal/value"
)

// Fill reads until the buffer is full or there is an error, which is io.EOF at the
// end of the input. io.ReadFull cannot tell that end from a cut-off input.
func Fill(in io.Reader, buffer []byte) (n int, err error) {
	for n < len(buffer) && err == nil {
		var more int
		more, err = in.Read(buffer[n:])
		n += more
	}
	return n, err
}

// RawRecord returns text as a JSON string. A byte that is not UTF-8 is spelled
// out, as in \xE9, where a replacement character would lose it.
func RawRecord(text []byte) json.RawMessage {
	spelled := make([]byte, 0, len(text))
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		if r == utf8.RuneError && size == 1 {
			spelled = fmt.Appendf(spelled, `\x%02X`, text[0])
		} else {
			spelled = append(spelled, text[:size]...)
		}
		text = text[size:]
	}
	return value.AppendQuoted(nil, spelled)
}
