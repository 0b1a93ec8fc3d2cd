package parquetfmt

import (
	"encoding/binary"
	"math"

	"github.com/parquet-go/bitpack"
)

// runs decodes Parquet's hybrid of repeated and bit-packed values a part at a
// time. parquet-go decodes only whole pages, which can hold millions of rows,
// and believes any count that it meets.
type runs[T uint8 | int32] struct {
	data   []byte // with slack
	width  int
	unpack func(dst []T, src []byte, width uint) // whole groups of eight

	left     int // values in the current run
	repeated bool
	value    T
	group    [8]T // the packed group that was split by the last read
	pending  []T
}

func levelRuns(data []byte, width int) runs[uint8] {
	return runs[uint8]{data: data, width: width, unpack: unpackLevels}
}

func indexRuns(data []byte, width int) runs[int32] {
	return runs[int32]{data: data, width: width, unpack: func(dst []int32, src []byte, width uint) {
		if width == 0 {
			clear(dst)
			return
		}
		bitpack.Unpack(dst, src[:cap(src)], width)
	}}
}

func unpackLevels(dst, src []byte, width uint) {
	if width == 1 {
		unpackBits(dst, src, 0)
		return
	}
	const lanes = 0x0001000100010001
	mask := uint64(1)<<width - 1
	for i := 0; i < len(dst); i += 8 {
		// Each step moves the upper half of every group of values to its own bytes.
		w := binary.LittleEndian.Uint64(src[uint(i)/8*width:][:8])
		four, two := uint64(1)<<(4*width)-1, (uint64(1)<<(2*width)-1)*(1<<32|1)
		w = w&four | w>>(4*width)&four<<32
		w = w&two | w>>(2*width)&two<<16
		w = w&(mask*lanes) | w>>width&(mask*lanes)<<8
		binary.LittleEndian.PutUint64(dst[i:], w)
	}
}

// read fills dst.
func (r *runs[T]) read(dst []T) error {
	for len(dst) > 0 {
		n := min(len(dst), r.left)
		switch {
		case len(r.pending) > 0:
			n = copy(dst, r.pending)
			r.pending = r.pending[n:]
		case r.left == 0:
			if err := r.nextRun(); err != nil {
				return err
			}
		case r.repeated:
			fill(dst[:n], r.value)
			r.left -= n
		case n >= 8:
			n &^= 7
			r.unpackGroups(dst[:n])
		default:
			n, r.pending = 0, r.group[:min(8, r.left)]
			r.unpackGroups(r.group[:])
		}
		dst = dst[n:]
	}
	return nil
}

func (r *runs[T]) unpackGroups(dst []T) {
	r.unpack(dst, r.data, uint(r.width))
	r.data = r.data[min(len(dst)/8*r.width, len(r.data)):]
	r.left = max(r.left-len(dst), 0)
}

func (r *runs[T]) nextRun() error {
	header, size := binary.Uvarint(r.data)
	if size <= 0 || header > math.MaxUint32 {
		return errShortPage
	}
	r.data, r.repeated = r.data[size:], header&1 == 0
	if !r.repeated {
		// Some writers leave out the padding of the last group.
		r.left = int(min(header>>1*8, math.MaxInt32))
		if r.width > 0 {
			r.left = min(r.left, len(r.data)*8/r.width)
		}
		return nil
	}
	size = (r.width + 7) / 8
	if size > len(r.data) {
		return errShortPage
	}
	value := binary.LittleEndian.Uint64(r.data[:8]) & (1<<(8*size) - 1)
	if value>>r.width != 0 {
		return damaged("a repeated value is wider than its page allows")
	}
	r.data, r.value, r.left = r.data[size:], T(value), int(header>>1)
	return nil
}

func fill[T any](dst []T, value T) {
	filled := min(len(dst), 16)
	for i := range filled {
		dst[i] = value
	}
	for ; filled < len(dst); filled *= 2 {
		copy(dst[filled:], dst[:filled])
	}
}
