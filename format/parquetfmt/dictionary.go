package parquetfmt

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/weft-data/weft/internal/vector"
)

const (
	maxDictionaryCount = 48 << 10
	maxDictionaryBytes = 1 << 20
	// The limits of a dictionary's largestSet.
	leastLargestSet, mostLargestSet = 1 << 10, groupRows / 2
	// dictionaryStep is how many values are indexed between checks of room and worth.
	dictionaryStep = 1024
	// scatter is 2^64 over the golden ratio, which spreads runs of integers evenly.
	scatter = 0x9E3779B97F4A7C15
)

// dictionary numbers the distinct values of one column chunk. Floats count by
// their bits, so each NaN and zero is kept as it is. Its buffers are pooled.
type dictionary struct {
	largestSet int // the most distinct values that a row group is long enough to repay

	values []byte // in the plain encoding
	count  int
	table  []byte // open addressing over uint16 slots: an index plus one, or 0
	// A direct table has a slot for each integer from base on. It needs no hash,
	// and values stays empty until endDirect.
	direct bool
	base   uint64
	keys   []byte // a textKey for each byte array
	seen   int    // values indexed
	runs   int    // of equal values among them
}

// index fills indexes by calling step for some at a time, with the number done so
// far. If a dictionary does not pay it returns false, and forgets these values.
func (d *dictionary) index(width int, indexes []int32, step func(indexes []int32, done int)) bool {
	countBefore, sizeBefore := d.count, len(d.values)
	for done := 0; done < len(indexes); done += dictionaryStep {
		some := indexes[done:min(len(indexes), done+dictionaryStep)]
		if step(some, done); !d.promising(some) {
			d.endDirect(width)
			d.count, d.values = countBefore, d.values[:max(sizeBefore, countBefore*width)]
			d.freeLookup()
			return false
		}
	}
	return true
}

// dropUnlessItPays makes a chunk's only page plain again, unless it is clearly smaller indexed.
func (d *dictionary) dropUnlessItPays(p *page) {
	const pageOverhead = 32
	indexes, width := vector.View[int32](p.values), p.leaf.width
	value := func(index int32) []byte { return d.values[int(index)*width:][:width] }
	if width == 0 {
		value = d.plainText
	}
	size, breakEven := 0, (pageOverhead+len(d.values)+len(indexes)*p.indexBits/8)*4/3
	for _, index := range indexes {
		if size += len(value(index)); size > breakEven {
			return
		}
	}
	plain := vector.Alloc(size + slack)[:0]
	for _, index := range indexes {
		plain = append(plain, value(index)...)
	}
	vector.Free(p.values)
	p.values, p.indexBits = plain, 0
	d.free()
}

func (d *dictionary) indexBits() int { return max(1, bits.Len(uint(d.count-1))) }

// promising reports whether values recur as often as they would if drawn from a
// set that fits. A run counts once, since compression shrinks it as well.
func (d *dictionary) promising(indexes []int32) bool {
	if d.count > maxDictionaryCount || len(d.values) > maxDictionaryBytes {
		return false
	}
	if d.seen += len(indexes); d.count <= d.seen/8 {
		d.runs = max(d.runs, d.count) // an underestimate that saves counting
		return true
	}
	d.runs += countRuns(indexes)
	// A sample that is expected to hold this many repeats tells such a set from a larger one.
	const sampleRepeats, sampleBytes = 30, 128 << 10
	if d.runs*d.runs < 2*sampleRepeats*d.largestSet && len(d.values) < sampleBytes {
		return true
	}
	set := float64(d.largestSet)
	return float64(d.count) <= -set*math.Expm1(-float64(d.runs)/set)
}

func countRuns(indexes []int32) int {
	runs, previous := 0, int32(-1)
	for _, index := range indexes {
		if index != previous {
			runs++
		}
		previous = index
	}
	return runs
}

// newTable replaces the table by an empty one with more than the given slots.
func (d *dictionary) newTable(slots int) {
	vector.Free(d.table)
	d.table = vector.Alloc(2 << bits.Len(uint(slots)))
	clear(d.table)
}

// reserve makes room in a hashed table for n more values. It is kept
// sparse, since each collision costs a mispredicted branch.
func (d *dictionary) reserve(width, n int) {
	slots := 4*d.count + 2*n
	if slots <= len(d.table)/2 {
		return
	}
	d.newTable(slots)
	table, shift := d.slots()
	for i := range d.count {
		slot := d.hashAt(width, i) >> shift
		for table[slot] != 0 {
			slot = (slot + 1) & uint64(len(table)-1)
		}
		table[slot] = uint16(i + 1)
	}
}

// slots returns the table and the shift that turns a hash into a place in it.
func (d *dictionary) slots() (table []uint16, shift uint) {
	table = vector.View[uint16](d.table)
	return table, uint(bits.LeadingZeros64(uint64(len(table)-1))) & 63
}

func (d *dictionary) hashAt(width, i int) uint64 {
	switch width {
	case 0:
		key := vector.View[textKey](d.keys)[i]
		return hashText(key.head, key.tail)
	case 4:
		return hashNumber(uint64(binary.LittleEndian.Uint32(d.values[4*i : 4*i+4])))
	}
	return hashNumber(binary.LittleEndian.Uint64(d.values[8*i : 8*i+8]))
}

// hashNumber folds the high bits down, as they are all that round floats have.
func hashNumber(v uint64) uint64 { return (v ^ v>>32) * scatter }

// distinctBytes is the size of the values, which a direct table has not spelled yet.
func (d *dictionary) distinctBytes(width int) int { return max(len(d.values), d.count*width) }

func (d *dictionary) size() int { return len(d.values) + len(d.table) + len(d.keys) }

// freeLookup keeps only the values, for the pages that were indexed.
func (d *dictionary) freeLookup() {
	vector.Free(d.table)
	vector.Free(d.keys)
	d.table, d.keys = nil, nil
}

// free leaves the dictionary empty, for the next row group.
func (d *dictionary) free() {
	d.freeLookup()
	vector.Free(d.values)
	*d = dictionary{largestSet: d.largestSet}
}
