package parquetfmt

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/klauspost/compress/s2"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/batch/batchtest"
)

// fragmenting compresses so many fragments on their own, and then the rest as one.
type fragmenting struct {
	compress.Codec
	fragments int
}

func (f fragmenting) EncodeLevel(dst, src []byte, _ int) []byte {
	dst = binary.AppendUvarint(dst[:0], uint64(len(src)))
	for i := 0; len(src) > 0; i++ {
		n := len(src)
		if i < f.fragments {
			n = min(n, fragmentBytes)
		}
		packed := s2.EncodeSnappyBetter(nil, src[:n])
		_, header := binary.Uvarint(packed)
		dst, src = append(dst, packed[header:]...), src[n:]
	}
	return dst
}

func encodeInFragments(table batchtest.Table, fragments int) []byte {
	usual := must(compress.GetCodec(compress.Codecs.Snappy))
	compress.RegisterCodec(compress.Codecs.Snappy, fragmenting{usual, fragments})
	defer compress.RegisterCodec(compress.Codecs.Snappy, usual)
	return libraryEncode(table.Record, 1<<20, parquet.WithCompression(compress.Codecs.Snappy),
		parquet.WithDictionaryDefault(false), parquet.WithDataPageSize(300<<10))
}

func TestLargePagesAreReadInFragments(t *testing.T) {
	table := generated(t, "n: int64, s: string, l: list<int64>", 50_000, func(column, row int) any {
		switch {
		case row%7 == column:
			return nil
		case column == 0:
			return row * row
		case column == 1:
			return fmt.Sprint(row, strings.Repeat("é", row%9+row%20_000/19_999*100_000))
		}
		return []any{row, nil, -row}[:row%4]
	})
	for _, fragments := range []int{0, 2, 1000} {
		read(t.Context(), encodeInFragments(table, fragments), batch.Request{}).expect(t, table)
	}
}

func TestDamageInALaterFragmentIsAnError(t *testing.T) {
	table := generated(t, "n: int64", 30_000, func(_, row int) any { return row * row })
	file := encodeInFragments(table, 1000)
	copy(file[len(file)*3/4:], bytes.Repeat([]byte{0xFF}, 200))
	expectError(t, read(t.Context(), file, batch.Request{}).err, "a page does not decompress")
}
