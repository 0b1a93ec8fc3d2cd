package sqldb

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"

	"github.com/weft-data/weft/internal/tempfile"
)

// chunk is the cells of consecutive rows.
type chunk struct {
	data  []byte
	rows  int
	first int64 // the number of rows before it
}

const (
	chunkBytes = 512 << 10
	chunkRoom  = chunkBytes + chunkBytes/16 // for its last row
)

// idleChunks spares the garbage collector the chunks that are done with.
var idleChunks = sync.Pool{New: func() any { return new([chunkRoom]byte) }}

func newChunkData() []byte { return idleChunks.Get().(*[chunkRoom]byte)[:0] }

func (c chunk) free() {
	if cap(c.data) == chunkRoom {
		idleChunks.Put((*[chunkRoom]byte)(c.data[:chunkRoom]))
	}
}

// chunks returns a function that reads a cursor a chunk at a time, up to io.EOF.
func chunks(cursor Cursor) func() (chunk, error) {
	var read int64
	more := true
	return func() (_ chunk, err error) {
		var cells Cells
		if more && read > 0 { // a result of one chunk is mostly tiny
			cells.data = newChunkData()
		}
		first := read
		for more && len(cells.data) < chunkBytes {
			if more, err = cursor.Next(&cells); errors.Is(err, io.EOF) {
				return chunk{}, io.ErrUnexpectedEOF
			} else if err != nil {
				return chunk{}, err
			} else if more {
				read++
			}
		}
		if read == first {
			return chunk{}, io.EOF
		}
		return chunk{cells.data, int(read - first), first}, nil
	}
}

// spool keeps chunks until they are read back in order: the first few in
// memory, the rest in a temporary file.
type spool struct {
	held []chunk
	file *os.File
	read int64 // the offset of the next chunk in the file
}

const heldChunks = 16

type spoolHeader struct{ Size, Rows, First int64 }

func (s *spool) add(c chunk) (err error) {
	if len(s.held) < heldChunks {
		s.held = append(s.held, c)
		return nil
	}
	defer c.free()
	if s.file == nil {
		if s.file, err = tempfile.Create(); err != nil {
			return err
		}
	}
	if err = binary.Write(s.file, binary.NativeEndian, spoolHeader{int64(len(c.data)), int64(c.rows), c.first}); err == nil {
		_, err = s.file.Write(c.data)
	}
	return spoolError(err)
}

func spoolError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("keeping the rows in a temporary file (TMPDIR says where): %w", err)
}

func (s *spool) next() (c chunk, err error) {
	if len(s.held) > 0 {
		c, s.held[0], s.held = s.held[0], chunk{}, s.held[1:]
		return c, nil
	}
	if s.file == nil {
		return chunk{}, io.EOF
	}
	var header spoolHeader
	rest := io.NewSectionReader(s.file, s.read, 1<<62)
	if err := binary.Read(rest, binary.NativeEndian, &header); err != nil {
		return chunk{}, err // io.EOF after the last chunk
	}
	c = chunk{slices.Grow(newChunkData(), int(header.Size)+wordBytes)[:header.Size], int(header.Rows), header.First}
	s.read += int64(binary.Size(header)) + header.Size
	_, err = io.ReadFull(rest, c.data)
	return c, spoolError(err)
}

func (s *spool) close() error { return tempfile.Discard(s.file) }
