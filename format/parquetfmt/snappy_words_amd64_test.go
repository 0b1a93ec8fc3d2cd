//go:build !purego

package parquetfmt

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/klauspost/compress/s2"
	parquet "github.com/parquet-go/parquet-go/format"
)

type wordColumn struct {
	name     string
	physical parquet.Type
	word     func(r *rand.Rand, row int) uint64
}

var wordColumns = []wordColumn{
	{"serials", parquet.Int64, func(_ *rand.Rand, row int) uint64 { return uint64(row) }},
	{"runs", parquet.Int64, func(_ *rand.Rand, row int) uint64 { return uint64(row / 50) }},
	{"keys", parquet.Int64, func(r *rand.Rand, _ int) uint64 { return r.Uint64N(1e6) }},
	{"signed", parquet.Int64, func(r *rand.Rand, _ int) uint64 { return uint64(r.Int64N(2e5) - 1e5) }},
	{"every magnitude", parquet.Int64, func(r *rand.Rand, _ int) uint64 { return r.Uint64() >> r.IntN(64) }},
	{"microseconds", parquet.Int64, func(r *rand.Rand, row int) uint64 { return 1772e12 + uint64(row)*1e6 + r.Uint64N(1e6) }},
	{"a cycle of 64 KiB", parquet.Int64, func(_ *rand.Rand, row int) uint64 { return uint64(row%8192) * scatter }},
	{"prices", parquet.Double, func(r *rand.Rand, _ int) uint64 { return math.Float64bits(float64(r.IntN(1e7)) / 100) }},
	{"whole floats", parquet.Double, func(r *rand.Rand, _ int) uint64 { return math.Float64bits(float64(r.IntN(1e6))) }},
	{"noise", parquet.Double, func(r *rand.Rand, _ int) uint64 { return math.Float64bits(r.NormFloat64()) }},
}

func (c wordColumn) values(rows int) (plain []byte) {
	r := rand.New(rand.NewPCG(uint64(rows), 1))
	for row := range rows {
		plain = binary.LittleEndian.AppendUint64(plain, c.word(r, row))
	}
	return plain
}

func TestTheLibraryDecodesEveryCutOfWords(t *testing.T) {
	if !hasSnappyKernel {
		t.Skip("the processor has no AVX2")
	}
	for _, column := range wordColumns {
		for _, rows := range []int{4, 300, 8193, 40_000} {
			values := column.values(rows)
			for _, cuts := range wordCuts {
				for _, cut := range cuts {
					elements := cut.encode(make([]byte, compressedBound(len(values))), values)
					got, err := s2.Decode(nil, append(binary.AppendUvarint(nil, uint64(len(values))), elements...))
					if err != nil || !bytes.Equal(got, values) {
						t.Fatalf("%d %s, cut as %v: the values changed (%v)", rows, column.name, cut, err)
					}
				}
			}
		}
	}
}

func TestWordsCompressAboutAsWellAsTheLibrary(t *testing.T) {
	for _, column := range wordColumns {
		values := column.values(32_000)
		room := make([]byte, compressedBound(len(values)))
		if got, general := len(snappyValues(room, values, column.physical)), len(snappyPart(room, values)); got > general*11/10 {
			t.Errorf("%s take %d bytes, and %d through the library", column.name, got, general)
		}
	}
}
