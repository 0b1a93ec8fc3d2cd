package parquetfmt

import (
	"encoding/binary"

	"github.com/weft-data/weft/internal/vector"
)

// indexNumbers fills an index for each of the first values.
func indexNumbers[T uint32 | uint64](d *dictionary, indexes []int32, values []T) {
	width, values := binary.Size(T(0)), values[:len(indexes)]
	if d.table == nil {
		tryDirect(d, values)
	}
	done := 0
	if d.direct {
		done = indexDirect(d, indexes, values)
	}
	if done < len(values) {
		d.endDirect(width)
		d.reserve(width, len(values))
		d.values = vector.Grow(d.values, len(values)*width+slack)
		indexHashed(d, indexes[done:], values[done:])
		d.values = d.values[:d.count*width]
	}
}

// tryDirect starts a direct table if the first values lie close together. It
// leaves room on both sides of them.
func tryDirect[T uint32 | uint64](d *dictionary, sample []T) {
	var below, above int64 // from the first, so that a range may cross zero
	reach := int64(16 * len(sample))
	for _, v := range sample {
		offset := int64(v-sample[0]+T(reach)) - reach
		if below, above = min(below, offset), max(above, offset); below < -reach || above > reach {
			return
		}
	}
	span := int(above - below)
	d.newTable(span + span/4 + 256)
	d.direct, d.base = true, uint64(sample[0]+T(below)-T((len(d.table)/2-span)/2))
}

// indexDirect returns how many values it indexed before one fell outside the table.
func indexDirect[T uint32 | uint64](d *dictionary, indexes []int32, values []T) int {
	table, base, count := vector.View[uint16](d.table), T(d.base), d.count
	indexes = indexes[:len(values)]
	for i, v := range values {
		slot := uint64(v - base)
		if slot >= uint64(len(table)) {
			d.count = count
			return i
		}
		at := int(table[slot])
		fresh := (at - 1) >> 63 // all ones for an empty slot, which is too common to branch on
		count -= fresh
		at |= count & fresh
		table[slot], indexes[i] = uint16(at), int32(at-1)
	}
	d.count = count
	return len(values)
}

// endDirect turns a direct table, if there is one, into the values.
func (d *dictionary) endDirect(width int) {
	if !d.direct {
		return
	}
	values := extend(&d.values, d.count*width)
	for slot, at := range vector.View[uint16](d.table) {
		if v := d.base + uint64(slot); at != 0 && width == 4 {
			binary.LittleEndian.PutUint32(values[4*int(at-1):], uint32(v))
		} else if at != 0 {
			binary.LittleEndian.PutUint64(values[8*int(at-1):], v)
		}
	}
	vector.Free(d.table)
	d.table, d.direct = nil, false
}

func indexHashed[T uint32 | uint64](d *dictionary, indexes []int32, values []T) {
	table, shift := d.slots()
	known, count := vector.View[T](d.values[:cap(d.values)]), d.count
	indexes = indexes[:len(values)]
	for i, v := range values {
		slot := hashNumber(uint64(v)) >> shift
		at := int(table[slot])
		for ; uint64(known[at-1-(at-1)>>63]^v)&uint64(-at>>63) != 0; at = int(table[slot]) {
			slot = (slot + 1) & uint64(len(table)-1)
		}
		fresh := (at - 1) >> 63 // as in indexDirect
		known[count] = v
		count -= fresh
		at |= count & fresh
		table[slot], indexes[i] = uint16(at), int32(at-1)
	}
	d.count = count
}
