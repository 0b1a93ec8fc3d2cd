package csvfmt

import (
	"bytes"
	"fmt"
	"io"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/chunked"
	"github.com/weft-data/weft/internal/grid"
	"github.com/weft-data/weft/internal/vector"
)

// longestRecord includes the line end and the byte that shows it to be complete.
const longestRecord = chunked.MaxRecordBytes + len("\r\n")

// splitter cuts one input into chunks.
type splitter struct {
	*file
	input  io.ReadCloser
	buffer []byte // pooled
	text   []byte // the end of buffer that is not yet handed out
	line   int64  // on which text starts
	ended  bool   // text is all that is left, and ends in a line feed

	records int64 // how many more the user's range allows

	begun, done bool
}

func (s *splitter) Close() error {
	vector.Free(s.buffer)
	s.buffer, s.text = nil, nil
	return s.input.Close()
}

func (s *splitter) position() batch.Position { return batch.Position{Source: s.name, Line: s.line} }

func (s *splitter) tooLong() error {
	return fmt.Errorf("%s: the record is longer than the limit of %d MiB; if a quote is never closed, mend it or give --quote none",
		s.position(), chunked.MaxRecordBytes>>20)
}

// fill reads until the text has size bytes or the input has ended.
func (s *splitter) fill(size int) error {
	if !s.ended && len(s.text) < size {
		if cap(s.text) <= size {
			vector.Free(s.rehouse(size + 1))
		}
		n, err := chunked.Fill(s.input, s.text[len(s.text):size])
		s.text = s.text[:len(s.text)+n]
		if s.ended = err == io.EOF; err != nil && !s.ended { //nolint:errorlint // a wrapped EOF is a cut-off file
			return err
		}
		if s.ended && len(s.text) > 0 && s.text[len(s.text)-1] != '\n' {
			s.text = append(s.text, '\n')
		}
	}
	if s.records != unlimited {
		if end, count := s.skipRecords(s.text, s.records); count == s.records {
			s.text, s.ended = s.text[:end], true
		}
	}
	return nil
}

// rehouse moves the text to a new buffer and returns the old one.
func (s *splitter) rehouse(size int) (old []byte) {
	old, s.buffer = s.buffer, vector.Alloc(max(size, len(s.text)))
	s.text = s.buffer[:copy(s.buffer, s.text)]
	return old
}

// drop passes over whole records.
func (s *splitter) drop(length int) {
	if s.records != unlimited {
		end, count := s.skipRecords(s.text[:length], unlimited)
		if end < length {
			count++ // it ends in a carriage return
		}
		s.records -= count
	}
	s.line += countLines(s.text[:length])
	s.text = s.text[length:]
}

// Next returns whole records. The end of the input, which the rules about empty
// rows and footers apply to, always lies within the last chunk.
func (s *splitter) Next() (chunked.Chunk[*grid.Evidence, *grid.Plan], error) {
	if s.done {
		return nil, io.EOF
	}
	const mostAhead = 4 * chunked.MaxRecordBytes
	usual, err := s.chunkBytes()
	if err != nil {
		return nil, err
	}
	for size, ahead := usual, lookAhead(usual); ; {
		if err := s.fill(size + ahead); err != nil {
			return nil, err
		}
		if s.ended && len(s.text) <= size {
			return s.lastChunk(), nil
		}
		switch cut := s.lastBoundary(s.text[:size]); {
		case cut == 0 && size >= longestRecord:
			return nil, s.tooLong()
		case cut == 0:
			size = min(2*size, longestRecord)
		case s.continues(s.text[cut:]):
			return s.cut(cut, usual+ahead+1), nil
		case s.ended:
			return s.lastChunk(), nil
		case ahead > mostAhead:
			return nil, fmt.Errorf("%s: the empty rows or the footer after this line take more than %d MiB; give --keep-empty-rows or --range", s.position(), mostAhead>>20)
		default:
			ahead *= 2
		}
	}
}

func lookAhead(size int) int { return size/128 + 1 }

// chunkBytes is smaller where short rows would grow to too many cells.
func (s *splitter) chunkBytes() (int, error) {
	const mostCells, wide = 4 << 20, 256
	width := len(s.header.Names)
	size := min(chunked.ChunkBytes(s.options.ChunkBytes, width), chunked.MaxRecordBytes)
	if !s.pads() && width <= wide {
		return size, nil
	}
	err := s.fill(size + lookAhead(size))
	if lines := int(countLines(s.text[:min(size, len(s.text))])); lines > mostCells/width {
		size, _ = s.skipRecords(s.text, int64(mostCells/width))
	}
	return max(size, 1), err
}

// continues reports whether the last rows of data are sure to lie within rest or after it.
func (s *splitter) continues(rest []byte) bool {
	const longestFooter = 1 << 20
	if end, count := s.skipRecords(rest, grid.FooterRows); count == grid.FooterRows {
		rest = rest[end:]
	} else if len(rest) < longestFooter {
		return false
	}
	footer := int64(s.options.SkipFooter)
	start, found := s.skipEmpty(rest)
	if footer == 0 {
		return found || s.options.KeepEmptyRows && len(rest) > 0
	}
	end, count := s.skipRecords(rest[start:], footer)
	_, more := s.skipEmpty(rest[start+end:])
	return found && count == footer && more
}

// cut hands the buffer to a chunk of the given length.
func (s *splitter) cut(length, nextSize int) *chunk {
	c := &chunk{file: s.file, text: s.text[:length], line: s.line, first: !s.begun}
	s.drop(length)
	c.lines, c.buffer, s.begun = int(s.line-c.line), s.rehouse(nextSize), true
	c.references.Store(1)
	return c
}

// lastChunk hands out the rest of the text, or the part up to a quote that is never
// closed: that costs its own line, and the lines after it are rows again.
func (s *splitter) lastChunk() *chunk {
	end := s.unclosedLineEnd(s.text)
	if _, more := s.skipEmpty(s.text[end:]); more {
		return s.cut(end, 0)
	}
	if footer := int64(s.options.SkipFooter); footer > 0 {
		s.text = s.trimEmpty(s.text)
		end, count := s.skipRecords(s.text, unlimited)
		if end < len(s.text) {
			count++
		}
		end, _ = s.skipRecords(s.text, count-footer)
		s.text = s.text[:end]
	}
	var empty []byte
	if !s.options.KeepEmptyRows {
		data := s.trimEmpty(s.text)
		s.text, empty = data, s.text[len(data):]
	}
	c := s.cut(len(s.text), 0)
	c.last, c.emptyRows, s.done = true, s.countEmptyRows(empty), true
	return c
}

// countEmptyRows leaves out blank lines, which are rows only in a file of one column.
func (f *file) countEmptyRows(text []byte) (rows int64) {
	if len(f.header.Names) == 1 {
		return countLines(text)
	}
	for line := range bytes.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		if bytes.Contains(line, []byte(f.delimiter)) {
			rows++
		}
	}
	return rows
}
