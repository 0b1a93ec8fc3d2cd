//go:build !purego

package parquetfmt

import (
	parquet "github.com/parquet-go/parquet-go/format"

	"github.com/weft-data/weft/internal/vector"
)

// A general Snappy encoder searches at every byte, and mispredicts a branch or two
// for each number. Knowing where 8-byte numbers start, one lookup each is enough:
// a word becomes a literal of its first bytes and a copy of the rest.
const (
	wordBytes     = 8
	wordTableBits = 13
	// wordSampleBytes is how much of a page decides how the rest is compressed.
	wordSampleBytes = 4 << 10
)

// wordCut says where the first word starts, and by how many last bytes a word finds an earlier one.
type wordCut struct{ start, keyBytes int }

// Integers share their high bytes. A float that was a short decimal shares its low
// bytes, where the fraction repeats, and the exponent of the float before it.
var wordCuts = map[parquet.Type][]wordCut{
	parquet.Int64:  {{0, 7}, {0, 6}},
	parquet.Double: {{4, 5}, {5, 6}},
}

// snappyWords is [snappyPart] for plain 8-byte numbers.
func snappyWords(room, values []byte, cuts []wordCut) []byte {
	if len(values) < 4*wordSampleBytes {
		return snappyPart(room, values)
	}
	sample := values[len(values)/2&^(wordBytes-1):][:wordSampleBytes]
	general := len(snappyPart(room, sample))
	best, size := wordCut{}, min(general+general/8, wordSampleBytes-wordSampleBytes/8)
	for _, cut := range cuts {
		if n := len(cut.encode(room, sample)); n < size {
			best, size = cut, n
		}
	}
	if best.keyBytes == 0 {
		return snappyPart(room, values)
	}
	return best.encode(room, values)
}

// encode takes at least three words, and room for nine bytes each and one word more.
func (c wordCut) encode(room, values []byte) []byte {
	words := values[c.start:]
	count := len(words) / wordBytes
	offsets := vector.Alloc(2 * count)
	defer vector.Free(offsets)
	var seen wordTable
	findWords(&vector.View[uint16](offsets)[0], &words[0], count, uint(8*(wordBytes-c.keyBytes)), &seen)
	out := appendLiteral(room[:0], values[:c.start+wordBytes])
	rest := out[len(out):cap(out)][:(count+1)*(1+wordBytes)]
	out = out[:len(out)+encodeWords(&rest[0], &words[0], count, &vector.View[uint16](offsets)[0], &wordElementsBySharing)]
	return appendLiteral(out, words[count*wordBytes:])
}

func appendLiteral(dst, short []byte) []byte {
	if len(short) == 0 {
		return dst
	}
	return append(append(dst, byte(len(short)-1)<<2), short...)
}

// wordTable holds the low bits of the place where each hash was last seen.
type wordTable [1 << wordTableBits]uint16

// wordElements is the literal and the copy for one word. The assembly knows its size.
type wordElements struct {
	literalTag, literalSize, copyTag, size uint8
	offsetInTag                            uint32
}

// wordElementTable is indexed by the bytes that are shared, and by whether the offset is near.
type wordElementTable [wordBytes + 1][2]wordElements

var wordElementsBySharing = func() (table wordElementTable) {
	for shared := range uint8(len(table)) {
		if shared < leastCopy {
			whole := wordElements{literalTag: (wordBytes - 1) << 2, literalSize: 1 + wordBytes, size: 1 + wordBytes}
			table[shared] = [2]wordElements{whole, whole}
			continue
		}
		literal := wordBytes - shared
		tag, size := (literal-1)<<2, literal+min(literal, 1)
		for near, element := range copyElementsBySize[shared] {
			table[shared][near] = wordElements{tag, size, element.tag, size + element.size, element.offsetInTag}
		}
	}
	return table
}()

// findWords gives each word but the first the offset of the last one whose key had
// the same hash, or of some other earlier word.
//
//go:noescape
func findWords(offsets *uint16, words *byte, count int, ignoredBits uint, seen *wordTable)

// encodeWords writes the elements of each word but the first.
//
//go:noescape
func encodeWords(dst, words *byte, count int, offsets *uint16, elements *wordElementTable) (written int)
