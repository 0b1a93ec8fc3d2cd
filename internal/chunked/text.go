package chunked

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/weft-data/weft/batch"
)

// Encoding returns the encoding with a name. No name is UTF-8.
func Encoding(name string) (encoding.Encoding, error) {
	named, err := htmlindex.Get(cmp.Or(name, "utf-8"))
	if err != nil {
		return nil, fmt.Errorf("unknown encoding %q: --encoding takes a name such as utf-8, latin1, windows-1252, utf-16le or shift_jis", name)
	}
	if named == unicode.UTF8 {
		return encoding.Nop, nil // its own decoder would replace invalid bytes
	}
	return named, nil
}

// OpenText reads an input as UTF-8, decoding it as its byte order mark or else
// the named encoding says. Bytes that cannot be decoded arrive as invalid UTF-8,
// for the parser to report with their line.
func OpenText(ctx context.Context, in batch.Input, named encoding.Encoding) (io.ReadCloser, error) {
	file, err := in.Open(ctx)
	if err != nil {
		return nil, err
	}
	raw := bufio.NewReaderSize(file, 0)
	start, err := raw.Peek(len(utf8Mark))
	if err != nil && err != io.EOF { //nolint:errorlint // a wrapped EOF is a cut-off file
		_ = file.Close() // the first error is the one to report
		return nil, err
	}
	return text{decode(raw, start, named), file}, nil
}

type text struct {
	io.Reader
	io.Closer
}

const (
	utf8Mark    = "\ufeff"
	replacement = "\ufffd"
)

// decode hands UTF-8 on as it is, since a transformer would copy it twice, 4 KiB at a time.
func decode(raw *bufio.Reader, start []byte, named encoding.Encoding) io.Reader {
	decoder := strict{Transformer: unicode.BOMOverride(named.NewDecoder())}
	switch {
	case string(start) == utf8Mark:
		_, _ = raw.Discard(len(start)) // they were just peeked
		return raw
	case len(start) > 0 && start[0] >= 0xFE: // as both marks of UTF-16 start
		decoder.genuine = []string{"\xFD\xFF", "\xFF\xFD"}
	case named == encoding.Nop:
		return raw
	default:
		if spelled, err := named.NewEncoder().String(replacement); err == nil {
			decoder.genuine = []string{spelled}
		}
	}
	return transform.NewReader(raw, decoder)
}

// strict turns the U+FFFD that a decoder puts for bad input back into invalid bytes.
type strict struct {
	transform.Transformer
	genuine []string // how the input spells a U+FFFD of its own
}

func (s strict) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	if s.holdsGenuine(src) {
		dst = dst[:min(len(dst), utf8.UTFMax)] // one at a time, to tell them apart
	}
	written, read, err = s.Transformer.Transform(dst, src, atEOF)
	if bytes.Contains(dst[:written], []byte(replacement)) && !s.holdsGenuine(src[:read]) {
		copy(dst, bytes.ReplaceAll(dst[:written], []byte(replacement), []byte("\xFF\xFF\xFF")))
	}
	return written, read, err
}

func (s strict) holdsGenuine(src []byte) bool {
	return slices.ContainsFunc(s.genuine, func(spelled string) bool { return bytes.Contains(src, []byte(spelled)) })
}
