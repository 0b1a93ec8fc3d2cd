package parquetfmt

import (
	"encoding/binary"
	"math"

	"github.com/klauspost/compress/s2"
)

// snappyTag is what the first byte of an element says.
type snappyTag struct {
	mask uint32 // of the four bytes that follow, which hold an offset or a long literal's size
	high uint32 // the rest of the offset
	size uint32
	// least is the lowest offset at which one move will do.
	least uint32
}

const snappyLongLiteral = 60

type snappyTables struct {
	tags [256]snappyTag
	// For each offset below 16: the shuffle that repeats that many bytes, and
	// the most whole repeats, in bytes, that a vector holds.
	repeats [16][16]byte
	steps   [16]byte
}

var snappy = func() (t snappyTables) {
	for tag := range uint32(len(t.tags)) {
		switch n := tag >> 2; {
		case tag&3 == 1:
			t.tags[tag] = snappyTag{mask: 0xFF, high: tag >> 5 << 8, size: n&7 + 4, least: n&7 + 4}
		case tag&3 != 0:
			t.tags[tag] = snappyTag{mask: math.MaxUint32 >> (16 * (^tag & 1)), size: n + 1, least: n + 1}
		case n < snappyLongLiteral:
			t.tags[tag] = snappyTag{size: n + 1}
		default:
			t.tags[tag] = snappyTag{least: 1}
		}
	}
	for offset := 1; offset < 16; offset++ {
		for i := range 16 {
			t.repeats[offset][i] = byte(i % offset)
		}
		t.steps[offset] = byte(16 - 16%offset)
	}
	return t
}()

// unsnappy decodes a block whose stated size is that of dst. Columns compress to
// many short elements, and the library's branch on the kind of each is mostly
// mispredicted. The kernel has none, and leaves what is unusual to snappyElement.
func unsnappy(dst, src []byte) error {
	if !hasSnappyKernel {
		_, err := s2.Decode(dst, src)
		return err
	}
	_, header := binary.Uvarint(src)
	if read, ok := snappyElements(dst, src[header:]); !ok || header+read != len(src) {
		return s2.ErrCorrupt
	}
	return nil
}

// snappyElements fills dst with whole elements, and returns how much of src they take.
func snappyElements(dst, src []byte) (read int, ok bool) {
	written, ok := 0, true
	for ok && written < len(dst) && read < len(src) {
		if hasSnappyKernel {
			written, read = snappyKernel(dst, src, written, read, &snappy)
		}
		written, read, ok = snappyElement(dst, src, written, read)
	}
	return read, ok && written == len(dst)
}

// snappyElement decodes one element and returns the new positions.
func snappyElement(dst, src []byte, written, read int) (_, _ int, ok bool) {
	var following [4]byte
	first, tag := src[read], snappy.tags[src[read]]
	copy(following[:], src[read+1:])
	word, size := binary.LittleEndian.Uint32(following[:]), int(tag.size)
	if read++; first&3 == 0 {
		if sizeBytes := int(first>>2) - snappyLongLiteral + 1; sizeBytes > 0 {
			size, read = int(word)&(1<<(8*sizeBytes)-1)+1, read+sizeBytes
		}
		if size > len(src)-read || size > len(dst)-written {
			return 0, 0, false
		}
		return written + copy(dst[written:], src[read:read+size]), read + size, true
	}
	offset := int(word&tag.mask | tag.high)
	if read += 1 << (first&3 - 1); read > len(src) || offset == 0 || offset > written || size > len(dst)-written {
		return 0, 0, false
	}
	for at := written; at < written+size; {
		at += copy(dst[at:written+size], dst[written-offset:at])
	}
	return written + size, read, true
}
