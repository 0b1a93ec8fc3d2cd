package batchtest

import (
	"bytes"
	"context"
	"io"

	"github.com/weft-data/weft/batch"
)

// Input returns a file held in memory, for a format's reader.
func Input(name string, content []byte) batch.Input { return input{name, content} }

type input struct {
	name    string
	content []byte
}

func (in input) Name() string { return in.name }

func (in input) Open(context.Context) (io.ReadCloser, error) {
	return opened{bytes.NewReader(in.content)}, nil
}

func (in input) OpenAt(context.Context) (batch.RandomAccess, error) {
	return opened{bytes.NewReader(in.content)}, nil
}

type opened struct{ *bytes.Reader }

func (opened) Close() error { return nil }
