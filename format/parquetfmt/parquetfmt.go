// Package parquetfmt reads and writes Apache Parquet.
//
// Both directions work page by page between pooled Arrow buffers and the
// file, on parquet-go's metadata and encodings and the usual codec libraries.
package parquetfmt

import (
	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/format"
)

// Formats returns the Parquet format.
func Formats() []format.Format {
	return []format.Format{{
		Name:       "parquet",
		Extensions: []string{"parquet"},
		NewReader:  func(format.ReadOptions) (batch.Reader, error) { return reader{}, nil },
		NewWriter:  newWriter,
		Limits:     limits{},
	}}
}

// magic starts and ends every file.
const magic = "PAR1"

// lengthBytes is the size of the prefix of a byte array, a level stream or a footer.
const lengthBytes = 4
