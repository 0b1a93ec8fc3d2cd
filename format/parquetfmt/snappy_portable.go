//go:build !amd64 || purego

package parquetfmt

import parquet "github.com/parquet-go/parquet-go/format"

const hasSnappyKernel = false

func snappyKernel(_, _ []byte, written, read int, _ *snappyTables) (nowWritten, nowRead int) {
	return written, read
}

func snappyValues(room, values []byte, _ parquet.Type) []byte { return snappyPart(room, values) }
