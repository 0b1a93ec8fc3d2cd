package jsonfmt

import (
	"bytes"
	"io"

	"github.com/weft-data/weft/internal/chunked"
)

// lineSplitter cuts an input that has one record on each line.
type lineSplitter struct{ *source }

func (s lineSplitter) Next() (anyChunk, error) {
	end, err := s.wholeLines()
	if err != nil {
		return nil, err
	}
	if end == 0 && s.started {
		return nil, io.EOF
	}
	lines := lineBreaks(s.text, 0, end)
	if cells := s.parser.cells(lines, s.text[:end]); cells > mostCells && lines > 1 {
		lines = max(1, lines*mostCells/cells)
		end = afterLines(s.text, lines)
	}
	return s.newChunk(end, lines, nil), nil
}

// afterLines returns the offset after the nth line end, which must not be the last.
func afterLines(text []byte, n int64) (at int) {
	for range n {
		if at = lineEnd(text, at) + 1; text[at-1] == '\r' && text[at] == '\n' {
			at++
		}
	}
	return at
}

// wholeLines reads about a chunk of text and returns where its last line ends.
func (s lineSplitter) wholeLines() (end int, err error) {
	const most = chunked.MaxRecordBytes + len("\r\n")
	for size := s.parser.chunkBytes(); ; size = min(2*size, most) {
		if err := s.fill(size); err != nil {
			return 0, err
		}
		if len(s.text) > chunked.MaxRecordBytes && lineEnd(s.text, 0) > chunked.MaxRecordBytes {
			return 0, s.tooLong(0)
		}
		if s.ended && len(s.text) <= size {
			return len(s.text), nil
		}
		if end = afterLastLine(s.text[:size]); end > 0 {
			return end, nil
		}
	}
}

// afterLastLine returns the offset after the last line end, or 0. A final CR
// does not count, since an LF may follow it.
func afterLastLine(text []byte) int {
	return bytes.LastIndexAny(bytes.TrimSuffix(text, []byte{'\r'}), "\r\n") + 1
}
