package parquetfmt

import (
	"encoding/binary"
	"math/bits"
	"unsafe"

	"github.com/zeebo/xxh3"

	"github.com/weft-data/weft/internal/vector"
)

// textKey holds a short text, padded with zeros, and its size in the last byte.
// For a longer one, head is a hash instead and equal keys prove nothing.
type textKey struct {
	head, tail uint64
	offset     uint64 // in the dictionary's values
}

const (
	keyBytes = 16
	longKey  = 0xFF << 56
)

// keyMasks holds, for each size of a short text, masks for that many bytes.
var keyMasks = func() (masks [keyBytes][2]uint64) {
	for size := range masks {
		masks[size] = [2]uint64{1<<(8*size) - 1, 1<<(8*max(size-8, 0)) - 1}
	}
	return masks
}()

func shortKey(text *[keyBytes]byte, size uint) (head, tail uint64) {
	mask := &keyMasks[size%keyBytes]
	return binary.LittleEndian.Uint64(text[:]) & mask[0], binary.LittleEndian.Uint64(text[8:])&mask[1] | uint64(size)<<56
}

func hashText(head, tail uint64) uint64 {
	return (head ^ bits.RotateLeft64(head, 29) + tail ^ tail>>32) * scatter
}

// indexTexts fills an index for each of the rows.
func (d *dictionary) indexTexts(indexes []int32, texts vector.Texts, rows []int32) {
	d.reserve(0, len(indexes))
	for i := 0; ; i++ {
		i += d.findShortTexts(indexes[i:], texts, rows[i:])
		if i += d.findMiddlingTexts(indexes[i:], texts, rows[i:]); i == len(indexes) {
			return
		}
		indexes[i] = int32(d.indexText(texts.At(int(rows[i]))))
	}
}

// findShortTexts indexes texts while each is short and in the first slot tried, as
// nearly all are. It makes no call, so that its state stays in registers.
func (d *dictionary) findShortTexts(indexes []int32, texts vector.Texts, rows []int32) int {
	table, shift := d.slots()
	slots, keys := unsafe.Pointer(unsafe.SliceData(table)), unsafe.Pointer(unsafe.SliceData(d.keys))
	offsets, data, safe := unsafe.Pointer(&texts.Offsets[0]), unsafe.Pointer(unsafe.SliceData(texts.Data)), cap(texts.Data)-keyBytes
	for i, row := range rows[:len(indexes)] {
		bounds := (*[2]int32)(unsafe.Add(offsets, 4*int(row)))
		start, size := int(bounds[0]), uint(bounds[1]-bounds[0])
		if size >= keyBytes || start > safe {
			return i
		}
		head, tail := shortKey((*[keyBytes]byte)(unsafe.Add(data, start)), size)
		index := int(*(*uint16)(unsafe.Add(slots, 2*(hashText(head, tail)>>(shift&63))))) - 1
		if index < 0 {
			return i
		}
		if key := (*textKey)(unsafe.Add(keys, uintptr(index)*unsafe.Sizeof(textKey{}))); key.head != head || key.tail != tail {
			return i
		}
		indexes[i] = int32(index)
	}
	return len(indexes)
}

// middling is a text of keyBytes up to twice that, as its first and last two words, which may overlap.
type middling struct{ a, b, c, d uint64 }

func isMiddling(size int) bool { return uint(size-keyBytes) <= keyBytes }

func middlingAt(text unsafe.Pointer, size int) middling {
	first, last := (*[2]uint64)(text), (*[2]uint64)(unsafe.Add(text, size-keyBytes))
	return middling{first[0], first[1], last[0], last[1]}
}

func (m middling) hash() uint64 {
	high, low := bits.Mul64(m.a^scatter, m.b^scatter>>1)
	higher, lower := bits.Mul64(m.c^scatter>>2, m.d^scatter>>3)
	return high ^ low + higher ^ lower
}

// findMiddlingTexts is findShortTexts for the next sizes, such as those of names and addresses.
func (d *dictionary) findMiddlingTexts(indexes []int32, texts vector.Texts, rows []int32) int {
	table, shift := d.slots()
	keys, values := vector.View[textKey](d.keys), unsafe.Pointer(unsafe.SliceData(d.values))
	for i, row := range rows[:len(indexes)] {
		start, size := texts.Offsets[row], int(texts.Offsets[row+1]-texts.Offsets[row])
		if !isMiddling(size) {
			return i
		}
		text, tail := middlingAt(unsafe.Pointer(&texts.Data[start]), size), longKey|uint64(size)
		index := int(table[hashText(text.hash(), tail)>>(shift&63)]) - 1
		if index < 0 || keys[index].tail != tail || middlingAt(unsafe.Add(values, keys[index].offset+lengthBytes), size) != text {
			return i
		}
		indexes[i] = int32(index)
	}
	return len(indexes)
}

// indexText finds or adds one text.
func (d *dictionary) indexText(text []byte) int {
	key := textKey{offset: uint64(len(d.values))}
	switch {
	case len(text) < keyBytes:
		var padded [keyBytes]byte
		key.head, key.tail = shortKey(&padded, uint(copy(padded[:], text)))
	case isMiddling(len(text)):
		key.head, key.tail = middlingAt(unsafe.Pointer(&text[0]), len(text)).hash(), longKey|uint64(len(text))
	default:
		key.head, key.tail = xxh3.Hash(text), longKey|uint64(len(text))
	}
	table, shift := d.slots()
	slot := hashText(key.head, key.tail) >> shift
	for keys := vector.View[textKey](d.keys); table[slot] != 0; slot = (slot + 1) & uint64(len(table)-1) {
		known := &keys[table[slot]-1]
		if known.head == key.head && known.tail == key.tail && string(d.values[known.offset+lengthBytes:][:len(text)]) == string(text) {
			return int(table[slot]) - 1
		}
	}
	vector.View[textKey](extend(&d.keys, int(unsafe.Sizeof(key))))[0] = key
	binary.LittleEndian.PutUint32(extend(&d.values, lengthBytes), uint32(len(text)))
	copy(extend(&d.values, len(text)), text)
	d.count++
	table[slot] = uint16(d.count)
	return d.count - 1
}

// plainText returns an indexed text in the plain encoding.
func (d *dictionary) plainText(index int32) []byte {
	from := d.values[vector.View[textKey](d.keys)[index].offset:]
	return from[:lengthBytes+binary.LittleEndian.Uint32(from)]
}
