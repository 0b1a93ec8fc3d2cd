package parquetfmt

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/parquet-go/bitpack"
	"github.com/parquet-go/parquet-go/encoding/bytestreamsplit"
	parquet "github.com/parquet-go/parquet-go/format"

	"github.com/weft-data/weft/internal/vector"
)

// transcode fills an empty pooled buffer with the plain encoding of a page that
// is in one of the rarer ones.
func transcode(plain *[]byte, leaf *node, p *storedPage) (err error) {
	switch physical := leaf.physical; {
	case p.encoding == parquet.DeltaBinaryPacked && physical == parquet.Int32:
		_, err = decodeDeltas[int32](plain, p.values, p.entries)
	case p.encoding == parquet.DeltaBinaryPacked && physical == parquet.Int64:
		_, err = decodeDeltas[int64](plain, p.values, p.entries)
	case p.encoding == parquet.DeltaLengthByteArray && physical == parquet.ByteArray,
		p.encoding == parquet.DeltaByteArray && (physical == parquet.ByteArray || physical == parquet.FixedLenByteArray):
		err = decodeDeltaTexts(plain, leaf.width, p)
	case p.encoding == parquet.ByteStreamSplit && leaf.width > 0 && physical != parquet.Boolean:
		decoded, err := new(bytestreamsplit.Encoding).DecodeFixedLenByteArray(extend(plain, len(p.values))[:0], p.values, leaf.width)
		if err != nil {
			return errShortPage
		}
		copy(*plain, decoded)
	default:
		err = fmt.Errorf("the encoding %s is not supported for %s", p.encoding, physical)
	}
	return err
}

var errBadDeltas = damaged("a page's deltas are malformed")

// varints reads numbers until one is malformed, and then zeros.
type varints struct {
	rest   []byte
	failed bool
}

func (v *varints) unsigned() uint64 {
	n, size := binary.Uvarint(v.rest)
	v.rest, v.failed = v.rest[max(size, 0):], v.failed || size <= 0
	return n
}

func (v *varints) signed() int64 {
	n := v.unsigned()
	return int64(n>>1) ^ -int64(n&1)
}

// decodeDeltas appends up to limit integers to a pooled buffer, and returns what
// follows them in src, which has slack. parquet-go's decoder silently misreads
// the 33-bit deltas that DuckDB writes for uint32, and allocates by any count.
func decodeDeltas[T int32 | int64](plain *[]byte, src []byte, limit int) ([]byte, error) {
	in := varints{rest: src}
	blockSize, parts, count, last := in.unsigned(), in.unsigned(), in.unsigned(), in.signed()
	if in.failed || count > uint64(limit) || parts == 0 || parts > blockSize || blockSize > math.MaxInt32 || blockSize%(8*parts) != 0 {
		return nil, errBadDeltas
	}
	out, partSize := vector.View[T](extend(plain, int(count)*binary.Size(T(0)))), int(blockSize/parts)
	if count > 0 {
		out[0], out = T(last), out[1:]
	}
	for len(out) > 0 {
		least := in.signed()
		if in.failed || parts > uint64(len(in.rest)) {
			return nil, errBadDeltas
		}
		widths := in.rest[:parts]
		for in.rest = in.rest[parts:]; len(widths) > 0 && len(out) > 0; widths = widths[1:] {
			n, width := min(partSize, len(out)), int64(widths[0])
			if width > 64 || (int64(n)*width+7)/8 > int64(len(in.rest)) {
				return nil, errBadDeltas
			}
			last = addDeltas(out[:n], in.rest, uint(width), least, last)
			out, in.rest = out[n:], in.rest[min(int64(partSize/8)*width, int64(len(in.rest))):]
		}
	}
	return in.rest, nil
}

// addDeltas returns the last value that it stores.
func addDeltas[T int32 | int64](out []T, packed []byte, width uint, least, last int64) int64 {
	var deltas [32]int64
	for start := 0; start < len(out); start += len(deltas) {
		part := deltas[:min(len(deltas), len(out)-start)]
		if width > 0 {
			bitpack.Unpack(part, packed[uint(start)/8*width:cap(packed)], width)
		}
		for i, delta := range part {
			last += least + delta
			out[start+i] = T(last)
		}
	}
	return last
}

// decodeDeltaTexts reads byte arrays as lengths and then bytes. In DELTA_BYTE_ARRAY
// these are suffixes, and first come the lengths that each shares with the one before.
func decodeDeltaTexts(plain *[]byte, width int, p *storedPage) (err error) {
	var prefixes, suffixes []byte
	defer func() { vector.Free(prefixes); vector.Free(suffixes) }()
	data := p.values
	if p.encoding == parquet.DeltaByteArray {
		if data, err = decodeDeltas[int32](&prefixes, data, p.entries); err != nil {
			return err
		}
	}
	if data, err = decodeDeltas[int32](&suffixes, data, p.entries); err != nil {
		return err
	}
	if prefixes == nil {
		clear(extend(&prefixes, len(suffixes)))
	}
	if len(prefixes) != len(suffixes) {
		return errBadDeltas
	}
	return joinTexts(plain, width, vector.View[int32](prefixes), vector.View[int32](suffixes), data)
}

func joinTexts(plain *[]byte, width int, prefixes, suffixes []int32, data []byte) error {
	previous := len(*plain) // where the last value starts
	for i := range suffixes {
		prefix, suffix := int(prefixes[i]), int(suffixes[i])
		if min(prefix, suffix) < 0 || prefix > len(*plain)-previous || suffix > len(data) || width > 0 && prefix+suffix != width {
			return errBadDeltas
		}
		if len(*plain)+prefix+suffix > math.MaxInt32/2 {
			return errTooMuchText
		}
		out := vector.Grow(*plain, lengthBytes+prefix+suffix+slack)
		if width == 0 {
			out = binary.LittleEndian.AppendUint32(out, uint32(prefix+suffix))
		}
		*plain = appendShort(append(out, out[previous:previous+prefix]...), data[:suffix])
		previous, data = len(out), data[suffix:]
	}
	return nil
}
