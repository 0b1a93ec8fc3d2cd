package chunked

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/value"
)

// CheckEncoding reports whether name is an encoding that [OpenText] knows.
func CheckEncoding(name string) error {
	_, err := decoder(name)
	return err
}

// OpenText reads an input as UTF-8, decoding it as its byte order mark or else
// the named encoding says. Bytes that cannot be decoded arrive as invalid UTF-8,
// for the parser to report with their line.
func OpenText(ctx context.Context, in batch.Input, encoding string) (io.ReadCloser, error) {
	decode, err := decoder(encoding)
	if err != nil {
		return nil, err
	}
	raw, err := in.Open(ctx)
	if err != nil {
		return nil, err
	}
	return &text{raw: bufio.NewReader(raw), Closer: raw, decode: decode}, nil
}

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

// pythonNames are the usual spellings that the web's list of encodings lacks.
var pythonNames = map[string]string{"latin-1": "latin1", "utf-8-sig": "utf-8", "utf16": "utf-16", "mac-roman": "macintosh", "macroman": "macintosh", "cp932": "shift_jis"}

// decoder returns nil for UTF-8, whose own decoder would replace invalid bytes.
func decoder(name string) (transform.Transformer, error) {
	if name == "" {
		return nil, nil
	}
	encoding, err := htmlindex.Get(cmp.Or(pythonNames[strings.ToLower(name)], name))
	if err != nil {
		return nil, fmt.Errorf("unknown encoding %q: --encoding takes a name such as utf-8, windows-1252, utf-16le or shift_jis", name)
	}
	if encoding == unicode.UTF8 {
		return nil, nil
	}
	return encoding.NewDecoder(), nil
}

type text struct {
	io.Closer
	raw     *bufio.Reader
	decode  transform.Transformer
	decoded io.Reader
}

func (t *text) Read(p []byte) (int, error) {
	if t.decoded == nil {
		start, err := t.raw.Peek(3)
		if err != nil && err != io.EOF {
			return 0, err
		}
		t.decoded = t.reader(start)
	}
	return t.decoded.Read(p)
}

func (t *text) reader(start []byte) io.Reader {
	switch {
	case bytes.HasPrefix(start, []byte("\ufeff")):
		_, _ = t.raw.Discard(len(start)) // they were just peeked
		return t.raw
	case t.decode != nil:
		return transform.NewReader(t.raw, unreplace{unicode.BOMOverride(t.decode)})
	case len(start) > 0 && start[0] >= 0xFE:
		return transform.NewReader(t.raw, unreplace{unicode.BOMOverride(transform.Nop)})
	}
	return t.raw // UTF-8 is not copied through a transformer
}

// unreplace turns the U+FFFD that decoders put for bad input back into invalid bytes.
type unreplace struct{ transform.Transformer }

func (u unreplace) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	written, read, err = u.Transformer.Transform(dst, src, atEOF)
	for rest := dst[:written]; ; {
		at := bytes.Index(rest, []byte(string(utf8.RuneError)))
		if at < 0 {
			return written, read, err
		}
		rest[at] = 0xFF
		rest = rest[at:]
	}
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
