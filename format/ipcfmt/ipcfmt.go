// Package ipcfmt reads and writes Arrow IPC, as a file (Feather version 2) or a stream.
package ipcfmt

import (
	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/format"
)

// Formats returns the file and the stream format. Each reads both layouts.
func Formats() []format.Format {
	newReader := func(format.ReadOptions) (batch.Reader, error) { return reader{}, nil }
	return []format.Format{
		{Name: "arrow", Extensions: []string{"arrow", "feather"}, NewReader: newReader, NewWriter: newWriter(startFile)},
		{Name: "arrows", Extensions: []string{"arrows"}, NewReader: newReader, NewWriter: newWriter(startStream)},
	}
}

// batchBytes bounds the record batches that are written, and those passed on in reading.
const batchBytes = 2 << 20
