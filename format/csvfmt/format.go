// Package csvfmt reads and writes CSV and TSV.
//
// The reader cuts its input into chunks at record boundaries (splitter.go,
// boundary.go). Workers find each chunk's cells a block at a time (tokenizer.go)
// and hand them to package grid, which makes them columns.
package csvfmt

import (
	"errors"

	"golang.org/x/text/encoding"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/format"
	"github.com/weft-data/weft/internal/chunked"
	"github.com/weft-data/weft/internal/grid"
)

// Formats returns csv and tsv.
func Formats() []format.Format {
	return []format.Format{
		{Name: "csv", Extensions: []string{"csv", "txt"}, Text: true, Untyped: true, NewReader: NewReader, NewWriter: NewWriter},
		{Name: "tsv", Extensions: []string{"tsv"}, Text: true, Untyped: true, NewReader: NewTSVReader, NewWriter: NewTSVWriter},
	}
}

// NewReader returns a reader that detects what the options leave open. It is a
// [batch.MultiReader].
func NewReader(options format.ReadOptions) (batch.Reader, error) { return newReader(options, "") }

// NewTSVReader is like [NewReader], but takes the delimiter to be a tab unless
// the options or the file name another.
func NewTSVReader(options format.ReadOptions) (batch.Reader, error) { return newReader(options, "\t") }

// parser is the format as package chunked sees it.
type parser struct {
	*grid.Options
	dialect  dialect // with no delimiter, unless the user gave one
	implied  string  // the delimiter that the format's name implies
	encoding encoding.Encoding
}

func newReader(options format.ReadOptions, implied string) (batch.Reader, error) {
	checked, badOption := grid.NewOptions(options)
	d, badDialect := newDialect(options)
	named, badEncoding := chunked.Encoding(options.Encoding)
	if err := errors.Join(badOption, badDialect, badEncoding); err != nil {
		return nil, err
	}
	return chunked.NewReader(&parser{checked, d, implied, named}), nil
}
