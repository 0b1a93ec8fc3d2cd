package parquetfmt

import (
	"bufio"
	"io"
	"sync"

	"github.com/weft-data/weft/internal/parallel"
	"github.com/weft-data/weft/internal/vector"
)

// output writes one row group while the next is encoded.
type output struct {
	to      io.Writer
	size    int64    // of all that was added
	pieces  [][]byte // pooled, and not yet being written
	writing chan error
}

// add takes over a pooled buffer, or nil.
func (o *output) add(piece []byte) {
	o.pieces, o.size = append(o.pieces, piece), o.size+int64(len(piece))
}

func (o *output) addCopy(bytes []byte) { o.add(append(vector.Alloc(len(bytes))[:0], bytes...)) }

// start begins to write the pieces, once the earlier ones are written.
func (o *output) start() error {
	if err := o.wait(); err != nil {
		return err
	}
	pieces, done := o.pieces, make(chan error, 1)
	o.pieces, o.writing = nil, done
	go func() {
		_, err := parallel.Guard(func() (struct{}, error) { return struct{}{}, writePieces(o.to, pieces) })
		done <- err
	}()
	return nil
}

func (o *output) wait() (err error) {
	if o.writing != nil {
		err, o.writing = <-o.writing, nil
	}
	return err
}

// finish writes all that is left.
func (o *output) finish() error {
	if err := o.wait(); err != nil {
		return err
	}
	pieces := o.pieces
	o.pieces = nil
	return writePieces(o.to, pieces)
}

func (o *output) discard() {
	_ = o.wait() // the file is not wanted
	for _, piece := range o.pieces {
		vector.Free(piece)
	}
	o.pieces = nil
}

var buffers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, 32<<10) }}

// writePieces frees them too.
func writePieces(to io.Writer, pieces [][]byte) error {
	buffered := buffers.Get().(*bufio.Writer)
	defer buffers.Put(buffered)
	defer buffered.Reset(nil)
	buffered.Reset(to)
	for _, piece := range pieces {
		_, _ = buffered.Write(piece) // Flush reports any error
		vector.Free(piece)
	}
	return buffered.Flush()
}
