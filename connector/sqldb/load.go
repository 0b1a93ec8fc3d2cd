package sqldb

import (
	"cmp"
	"context"
	"errors"
	"io"
	"sync"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/textout"
)

// errDiscarded breaks the stream off, since a server accepts one that just ends.
var errDiscarded = errors.New("the write was abandoned")

// StartLoad runs a statement that reads rows from a stream of bytes, until the
// encoder ends. The rows are encoded on every core.
func StartLoad(ctx context.Context, layout textout.Layout, run func(io.Reader) error) (batch.Encoder, error) {
	reader, writer := io.Pipe()
	result := make(chan error, 1)
	go func() {
		// Cancelling a statement does not wake its reader.
		defer context.AfterFunc(ctx, func() { writer.CloseWithError(context.Cause(ctx)) })()
		defer reader.Close()
		result <- run(reader)
	}()
	pipe := statementPipe{writer, sync.OnceValue(func() error { return <-result })}
	encoder, err := textout.Begin(ctx, pipe, layout)
	if err != nil {
		return nil, err
	}
	return load{encoder, pipe}, nil
}

// statementPipe answers a broken write with the reason why the statement ended.
type statementPipe struct {
	*io.PipeWriter
	wait func() error
}

func (p statementPipe) Write(data []byte) (int, error) {
	n, err := p.PipeWriter.Write(data)
	if err != nil {
		err = cmp.Or(p.wait(), err)
	}
	return n, err
}

type load struct {
	batch.Encoder
	pipe statementPipe
}

func (l load) Finish() error {
	if err := l.Encoder.Finish(); err != nil {
		return err
	}
	l.pipe.Close()
	return l.pipe.wait()
}

func (l load) Discard() {
	l.Encoder.Discard()
	l.pipe.CloseWithError(errDiscarded)
	_ = l.pipe.wait() // it fails on purpose
}
