package parquetfmt

import (
	"encoding/binary"
	"math"
	"math/bits"

	parquet "github.com/parquet-go/parquet-go/format"
	"github.com/zeebo/xxh3"

	"github.com/weft-data/weft/internal/vector"
)

const (
	maxDictionaryCount = 48 << 10
	maxDictionaryBytes = 1 << 20
	// dictionaryStep is how many values are indexed between checks of room and worth.
	dictionaryStep = 1024
	// scatter is 2^64 over the golden ratio, which spreads runs of integers evenly.
	scatter = 0x9E3779B97F4A7C15
)

// dictionary numbers the distinct values of one column chunk. Floats count by
// their bits, so each NaN and zero is kept as it is. Its buffers are pooled.
type dictionary struct {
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

// textKey holds the first 16 bytes of a byte array's plain form, padded with
// zeros. For a longer one, tail is a hash instead and equal keys prove nothing.
type textKey struct {
	head, tail uint64
	offset     uint64 // in the dictionary's values
}

const textKeyBytes = 24

// index fills indexes for a page of plain values, which is the chunk's last if
// so marked. If a dictionary does not pay it returns false, and forgets the page.
func (d *dictionary) index(leaf *node, indexes []int32, values []byte, last bool) bool {
	if leaf.physical == parquet.Boolean || leaf.physical == parquet.FixedLenByteArray {
		return false
	}
	countBefore, sizeBefore, plainSize := d.count, len(d.values), len(values)
	pays := true
	for rest := indexes; len(rest) > 0 && pays; {
		step := rest[:min(len(rest), dictionaryStep)]
		switch leaf.width {
		case 0:
			values = d.indexTexts(step, values)
		case 4:
			values = indexNumbers[uint32](d, step, values)
		default:
			values = indexNumbers[uint64](d, step, values)
		}
		rest, pays = rest[len(step):], d.promising(step)
	}
	if pays && last && countBefore == 0 { // the whole chunk is known
		const pageOverhead = 32
		pays = pageOverhead+max(len(d.values), d.count*leaf.width)+len(indexes)*bits.Len(uint(d.count))/8 < plainSize*3/4
	}
	if !pays {
		d.endDirect(leaf.width)
		d.count, d.values = countBefore, d.values[:max(sizeBefore, countBefore*leaf.width)]
	}
	return pays
}

// promising reports whether values recur as often as they would if drawn from a
// set that fits. A run counts once, since compression shrinks it as well.
func (d *dictionary) promising(indexes []int32) bool {
	const sampleRuns, sampleBytes = 2000, 128 << 10
	if d.count > maxDictionaryCount || len(d.values) > maxDictionaryBytes {
		return false
	}
	if d.seen += len(indexes); d.count <= d.seen/8 {
		d.runs = max(d.runs, d.count) // an underestimate that saves counting
		return true
	}
	d.runs += countRuns(indexes)
	if d.runs < sampleRuns && len(d.values) < sampleBytes {
		return true
	}
	const largestSet = 64 << 10
	return float64(d.count) <= -largestSet*math.Expm1(-float64(d.runs)/largestSet)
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

func hashText(head, tail uint64) uint64 {
	high, low := bits.Mul64(head^scatter, tail^scatter>>1)
	return (high ^ low) * scatter
}

// keyMasks holds, for each size up to 16, masks for that many bytes.
var keyMasks = func() (masks [17][2]uint64) {
	for size := range masks {
		masks[size] = [2]uint64{1<<(8*size) - 1, 1<<(8*max(size-8, 0)) - 1}
	}
	return masks
}()

// indexTexts is indexNumbers for byte arrays, which must have slack.
func (d *dictionary) indexTexts(indexes []int32, plain []byte) []byte {
	d.reserve(0, len(indexes))
	keys := vector.View[textKey](d.keys)
	table, shift := d.slots()
	start := 0
	for i := range indexes {
		first := plain[start : start+16]
		head, tail := binary.LittleEndian.Uint64(first), binary.LittleEndian.Uint64(first[8:])
		size := lengthBytes + int(uint32(head))
		if size <= 16 {
			head, tail = head&keyMasks[size][0], tail&keyMasks[size][1]
		} else {
			tail = xxh3.Hash(plain[start : start+size])
		}
		slot := hashText(head, tail) >> shift
		at := int(table[slot])
		for ; at != 0; at = int(table[slot]) {
			key := &keys[at-1]
			if key.head == head && key.tail == tail && (size <= 16 || string(d.values[key.offset:][:size]) == string(plain[start:start+size])) {
				break
			}
			slot = (slot + 1) & uint64(len(table)-1)
		}
		if at == 0 {
			keys = d.addText(head, tail, plain[start:start+size])
			at, table[slot] = d.count, uint16(d.count)
		}
		indexes[i] = int32(at - 1)
		start += size
	}
	return plain[start:]
}

// addText returns all the keys, which may have moved.
func (d *dictionary) addText(head, tail uint64, plain []byte) []textKey {
	vector.View[textKey](extend(&d.keys, textKeyBytes))[0] = textKey{head, tail, uint64(len(d.values))}
	copy(extend(&d.values, len(plain)), plain)
	d.count++
	return vector.View[textKey](d.keys)
}

func (d *dictionary) size() int { return len(d.values) + len(d.table) + len(d.keys) }

func (d *dictionary) free() {
	vector.Free(d.values)
	vector.Free(d.table)
	vector.Free(d.keys)
	*d = dictionary{}
}
