package parquetfmt

import (
	"encoding/binary"
	"fmt"

	"github.com/parquet-go/bitpack/unsafecast"
	"github.com/parquet-go/parquet-go/encoding/bytestreamsplit"
	"github.com/parquet-go/parquet-go/encoding/delta"
	parquet "github.com/parquet-go/parquet-go/format"

	"github.com/weft-data/weft/internal/parallel"
	"github.com/weft-data/weft/internal/vector"
)

// transcode has parquet-go decode a page in one of the rarer encodings, and
// appends the values to a pooled buffer in the plain one.
func transcode(plain *[]byte, leaf *node, p *storedPage) error {
	decode := transcoderOf(leaf, p.encoding)
	if decode == nil {
		return fmt.Errorf("the encoding %s is not supported for %s", p.encoding, leaf.physical)
	}
	if p.encoding != parquet.ByteStreamSplit && deltaCount(p.values) > uint64(p.entries) {
		return damaged("a page has more values than its header says")
	}
	// The library panics on some malformed pages.
	if _, err := parallel.Guard(func() (any, error) { return nil, decode(plain, p.values) }); err != nil {
		return damaged("a page in the encoding %s does not decode", p.encoding)
	}
	return nil
}

func transcoderOf(leaf *node, encoding parquet.Encoding) func(plain *[]byte, src []byte) error {
	switch physical := leaf.physical; {
	case encoding == parquet.DeltaBinaryPacked && physical == parquet.Int32:
		return fixedTranscoder(new(delta.BinaryPackedEncoding).DecodeInt32)
	case encoding == parquet.DeltaBinaryPacked && physical == parquet.Int64:
		return fixedTranscoder(new(delta.BinaryPackedEncoding).DecodeInt64)
	case encoding == parquet.DeltaLengthByteArray && physical == parquet.ByteArray:
		return textTranscoder(new(delta.LengthByteArrayEncoding).DecodeByteArray)
	case encoding == parquet.DeltaByteArray && physical == parquet.ByteArray:
		return textTranscoder(new(delta.ByteArrayEncoding).DecodeByteArray)
	case encoding == parquet.DeltaByteArray && physical == parquet.FixedLenByteArray:
		return fixedTranscoder(func(dst, src []byte) ([]byte, error) {
			return new(delta.ByteArrayEncoding).DecodeFixedLenByteArray(dst, src, leaf.width)
		})
	case encoding == parquet.ByteStreamSplit && leaf.width > 0 && physical != parquet.Boolean:
		return fixedTranscoder(func(dst, src []byte) ([]byte, error) {
			return new(bytestreamsplit.Encoding).DecodeFixedLenByteArray(dst, src, leaf.width)
		})
	}
	return nil
}

func fixedTranscoder[T any](decode func(dst []T, src []byte) ([]T, error)) func(*[]byte, []byte) error {
	return func(plain *[]byte, src []byte) error {
		values, err := decode(unsafecast.Slice[T](*plain), src)
		decoded := unsafecast.Slice[byte](values)
		if err == nil {
			fresh := append(vector.Alloc(len(decoded) + slack)[:0], decoded...)
			vector.Free(*plain)
			*plain = fresh
		}
		return err
	}
}

func textTranscoder(decode func(dst, src []byte, offsets []uint32) ([]byte, []uint32, error)) func(*[]byte, []byte) error {
	return func(plain *[]byte, src []byte) error {
		data, offsets, err := decode(nil, src, nil)
		if err != nil {
			return err
		}
		*plain = vector.Grow(*plain, len(data)+lengthBytes*len(offsets)+slack)
		for i := 1; i < len(offsets); i++ {
			text := data[offsets[i-1]:offsets[i]]
			*plain = append(binary.LittleEndian.AppendUint32(*plain, uint32(len(text))), text...)
		}
		return nil
	}
}

// deltaCount returns the third number in a delta header, by which the library allocates.
func deltaCount(src []byte) (count uint64) {
	for range 3 {
		var size int
		count, size = binary.Uvarint(src)
		src = src[max(size, 0):]
	}
	return count
}
