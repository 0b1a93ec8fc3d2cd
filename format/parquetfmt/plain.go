package parquetfmt

import (
	"encoding/binary"
	"fmt"
	"slices"
	"sync"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	parquet "github.com/parquet-go/parquet-go/format"

	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// selection lists the rows of an array that hold values. Nil stands for all.
type selection []int32

// allRows numbers the rows of the largest batch, for kernels that need a list.
var allRows = sync.OnceValue(func() []int32 {
	rows := make([]int32, maxBatchRows)
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
})

func (s selection) at(i int) int {
	if s == nil {
		return i
	}
	return int(s[i])
}

func (s selection) count(a arrow.Array) int {
	if s == nil {
		return a.Len()
	}
	return len(s)
}

// appendValues adds values in the plain encoding.
func (p *page) appendValues(a arrow.Array, rows selection) error {
	n := rows.count(a)
	if n == 0 {
		return nil
	}
	dst := p.extendValues(n)
	if p.leaf.physical == parquet.ByteArray {
		p.appendTexts(vector.TextsOf(a), rows, n)
		return nil
	}
	return storeFixed(p.leaf, dst, a, rows)
}

// extendValues counts n more values and returns their place, if their width is fixed.
func (p *page) extendValues(n int) []byte {
	p.count += n
	p.reserve(n * p.leaf.width)
	return extend(&p.values, n*p.leaf.width)
}

// reserve makes room for n more bytes of values. A small file stays in small
// buffers. Others skip the sizes between, of which the pool would keep one for each column.
func (p *page) reserve(n int) {
	if size := len(p.values) + n; size > p.capacity/8 {
		n = max(n, p.capacity-len(p.values))
	}
	p.values = vector.Grow(p.values, n+slack)
}

// isStoredAsIs reports whether Arrow and Parquet hold a leaf in the same 4 or 8 bytes.
func isStoredAsIs(leaf *node) bool {
	kind := leaf.typ.Kind
	return kind.Bits() >= 32 || kind == schema.Date || kind.HasUnit() && !leaf.seconds
}

func storeFixed(leaf *node, dst []byte, a arrow.Array, rows selection) error {
	switch kind := leaf.typ.Kind; {
	case kind == schema.Bool:
		storeBools(dst, a.(*array.Boolean), rows)
	case kind == schema.Int8:
		widen[int8](dst, a, rows)
	case kind == schema.Int16:
		widen[int16](dst, a, rows)
	case kind == schema.Uint8:
		widen[uint8](dst, a, rows)
	case kind == schema.Uint16:
		widen[uint16](dst, a, rows)
	case kind == schema.Decimal:
		return storeDecimals(leaf, dst, a, rows)
	case kind == schema.UUID:
		pick[[uuidBytes]byte](dst, a, rows)
	case leaf.width == 4:
		if pick[int32](dst, a, rows); leaf.seconds {
			return toMilliseconds[int32](dst)
		}
	default:
		if pick[int64](dst, a, rows); leaf.seconds {
			return toMilliseconds[int64](dst)
		}
	}
	return nil
}

func pick[T any](dst []byte, a arrow.Array, rows selection) {
	if rows == nil {
		copy(vector.View[T](dst), vector.Values[T](a))
		return
	}
	gather(vector.View[T](dst), vector.Values[T](a), rows)
}

// gather returns false if a row is out of range.
func gather[T any](dst, values []T, rows []int32) bool {
	dst = dst[:len(rows)]
	for i, row := range rows {
		if uint(row) >= uint(len(values)) {
			return false
		}
		dst[i] = values[row]
	}
	return true
}

func widen[T int8 | int16 | uint8 | uint16](dst []byte, a arrow.Array, rows selection) {
	wide, values := vector.View[int32](dst), vector.Values[T](a)
	for i := range wide {
		wide[i] = int32(values[rows.at(i)])
	}
}

func storeBools(dst []byte, a *array.Boolean, rows selection) {
	bitmap, offset := a.Data().Buffers()[1].Bytes(), a.Data().Offset()
	for i := range dst {
		at := uint(offset + rows.at(i))
		dst[i] = bitmap[at/8] >> (at % 8) & 1
	}
}

func toMilliseconds[T int32 | int64](dst []byte) error {
	values := vector.View[T](dst)
	for i, seconds := range values {
		if !fitsMilliseconds(seconds) {
			return fmt.Errorf("%d seconds: %s", seconds, tooManySeconds)
		}
		values[i] *= 1000
	}
	return nil
}

// storeDecimals cuts each value's little-endian two's complement to the leaf's width.
func storeDecimals(leaf *node, dst []byte, a arrow.Array, rows selection) error {
	size := a.DataType().(arrow.FixedWidthDataType).Bytes()
	values := a.Data().Buffers()[1].Bytes()[size*a.Data().Offset():]
	var extensions [2][32]byte
	copy(extensions[1][:], slices.Repeat([]byte{0xFF}, size))
	for i, width := 0, leaf.width; len(dst) > 0; i, dst = i+1, dst[width:] {
		value := values[size*rows.at(i):][:size]
		if string(value[width:]) != string(extensions[value[width-1]>>7][width:size]) {
			return fmt.Errorf("the value %s does not fit its own type %s", vector.Text(leaf.typ, a)(nil, rows.at(i)), leaf.typ)
		}
		// The excess falls on the next value or on the slack.
		*(*[16]byte)(dst[:16]) = [16]byte(value)
		if width > 16 {
			copy(dst[16:width], value[16:])
		}
		if leaf.physical == parquet.FixedLenByteArray {
			slices.Reverse(dst[:width])
		}
	}
	return nil
}

func (p *page) appendTexts(texts vector.Texts, rows selection, n int) {
	p.reserve(lengthBytes*n + len(texts.All()))
	done := 0
	if len(texts.All()) < longText*n {
		p.values, done = appendShortTexts(p.values, texts, rows, n)
	}
	for i := done; i < n; i++ {
		text := texts.At(rows.at(i))
		p.values = append(binary.LittleEndian.AppendUint32(p.values, uint32(len(text))), text...)
	}
}

// longText is the mean size from which a call to copy each text pays.
const longText = 128

// appendShortTexts copies by fixed moves, which overshoot. Dst has room and slack.
// It stops at the first text that has no slack, and returns how many it did.
func appendShortTexts(dst []byte, texts vector.Texts, rows selection, n int) (_ []byte, done int) {
	type half = [slack / 2]byte
	to, size := unsafe.Pointer(unsafe.SliceData(dst)), len(dst)
	from, offsets, safe := unsafe.Pointer(unsafe.SliceData(texts.Data)), texts.Offsets, cap(texts.Data)-slack
	for ; done < n; done++ {
		row := rows.at(done)
		end, start := int(offsets[row+1]), int(offsets[row])
		if end >= safe {
			break
		}
		*(*uint32)(unsafe.Add(to, size)) = uint32(end - start)
		shifted := size + lengthBytes - start
		for at := start; ; at += slack {
			*(*half)(unsafe.Add(to, shifted+at)) = *(*half)(unsafe.Add(from, at))
			*(*half)(unsafe.Add(to, shifted+at+slack/2)) = *(*half)(unsafe.Add(from, at+slack/2))
			if at+slack >= end {
				break
			}
		}
		size = shifted + end
	}
	return dst[:size], done
}

// cutText splits the first byte array off values that are known to be well formed.
func cutText(values []byte) (text, rest []byte) {
	end := lengthBytes + int(binary.LittleEndian.Uint32(values))
	return values[lengthBytes:end], values[end:]
}

// appendShort is append for text that is mostly short, where one fixed move
// beats a call that branches on the size. It may use both slices' spare capacity.
func appendShort(dst, text []byte) []byte {
	if n := len(dst); len(text) <= slack && cap(text) >= slack && cap(dst)-n >= slack {
		to, from := dst[n:n+slack], text[:slack]
		*(*[16]byte)(to), *(*[16]byte)(to[16:]) = [16]byte(from), [16]byte(from[16:])
		return dst[:n+len(text)]
	}
	return append(dst, text...)
}
