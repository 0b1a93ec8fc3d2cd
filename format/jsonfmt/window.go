package jsonfmt

import (
	"bytes"
	"fmt"
	"io"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/chunked"
	"github.com/weft-data/weft/internal/jsoncol"
	"github.com/weft-data/weft/internal/vector"
)

// window is the part of an input that has been read and is in no chunk yet.
type window struct {
	in    io.ReadCloser
	name  string
	text  []byte // pooled
	line  int64  // at the start of text
	ended bool
}

// fill reads until the window holds size bytes or the input ends.
func (w *window) fill(size int) error {
	if len(w.text) >= size || w.ended {
		return nil
	}
	w.text = vector.Grow(w.text, size-len(w.text)+jsoncol.Padding)
	n, err := chunked.Fill(w.in, w.text[len(w.text):size])
	w.text = w.text[:len(w.text)+n]
	if w.ended = err == io.EOF; w.ended { //nolint:errorlint // a wrapped EOF is a cut-off file
		return nil
	}
	return err
}

// cut hands over the first n bytes in a pooled buffer, with the padding that a
// scanner needs after them. They hold the given number of line breaks.
func (w *window) cut(n int, breaks int64) (padded []byte) {
	padded, w.line = w.text, w.line+breaks
	rest := len(padded) - n
	w.text = vector.Alloc(max(rest, min(len(padded), chunked.MostChunkBytes)) + jsoncol.Padding)[:rest]
	copy(w.text, padded[n:])
	padded = padded[:n+jsoncol.Padding]
	clear(padded[n:])
	return padded
}

func (w *window) errorAt(offset int, format string, args ...any) error {
	at := batch.Position{Source: w.name, Line: w.line + lineBreaks(w.text, 0, offset)}
	return fmt.Errorf("%s: %s", at, fmt.Sprintf(format, args...))
}

func (w *window) tooLong(offset int) error {
	return w.errorAt(offset, "a record is longer than the limit of %d MiB; if the records are inside it, name their array with --records",
		chunked.MaxRecordBytes>>20)
}

func (w *window) Close() error {
	vector.Free(w.text)
	w.text = nil
	return w.in.Close()
}

// lineBreaks counts the line ends in text[from:to]: LF, CRLF, or CR alone. A CRLF
// counts where its LF is.
func lineBreaks(text []byte, from, to int) int64 {
	breaks := bytes.Count(text[from:to], []byte{'\n'})
	for {
		skip := bytes.IndexByte(text[from:to], '\r')
		if skip < 0 {
			return int64(breaks)
		}
		if from += skip + 1; from == len(text) || text[from] != '\n' {
			breaks++
		}
	}
}

// lineEnd returns the offset of the first CR or LF from i on, or len(text).
func lineEnd(text []byte, i int) int {
	if length := bytes.IndexAny(text[i:], "\r\n"); length >= 0 {
		return i + length
	}
	return len(text)
}

// byteOrderMark turns up between records when files were joined.
const byteOrderMark = "\ufeff"

// skipSpace returns the offset of the first byte from i on that is no white
// space, or len(text).
func skipSpace(text []byte, i int) int {
	for i < len(text) && (text[i] == '\n' || text[i] == ' ' || text[i] == '\r' || text[i] == '\t') {
		i++
	}
	return i
}
