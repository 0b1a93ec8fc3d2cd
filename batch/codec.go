package batch

import (
	"context"
	"io"

	"github.com/weft-data/weft/schema"
)

// Input is the bytes of one file, already decompressed. It can be opened any
// number of times.
type Input interface {
	Name() string
	// Open reads from the first byte.
	Open(context.Context) (io.ReadCloser, error)
	// OpenAt gives random access, spooling to disk if it must.
	OpenAt(context.Context) (RandomAccess, error)
}

// RandomAccess reads any range of an input, from several goroutines at once.
type RandomAccess interface {
	io.ReaderAt
	io.Closer
	Size() int64
}

// Reader decodes one format. Its errors name the input.
type Reader interface {
	Read(context.Context, Input, Request) (Stream, error)
}

// MultiReader is a Reader that infers one schema from the text of many inputs.
type MultiReader interface {
	Reader
	ReadAll(context.Context, []Input, Request) (Stream, error)
}

// Summarizer is a [Reader] of a format whose files describe themselves.
type Summarizer interface {
	// Summarize reads as little of the input as it can.
	Summarize(context.Context, Input) (Summary, error)
}

// Summary is what a file says of itself.
type Summary struct {
	Rows     int64
	Metadata map[string]string // as it was given to the writer
}

// Writer encodes one format. It never closes the output.
type Writer interface {
	Begin(context.Context, io.Writer, schema.Schema) (Encoder, error)
}

// Encoder writes one file, and is used from one goroutine at a time.
type Encoder interface {
	// Write borrows a batch. An error may belong to an earlier batch.
	Write(Batch) error
	// Finish completes the file.
	Finish() error
	// Discard stops all work and frees all memory. It may follow Finish.
	Discard()
}
