//go:build !purego

package parquetfmt

import parquet "github.com/parquet-go/parquet-go/format"

const (
	leastCopy = 4
	// A copy takes two bytes if its offset is below nearOffset and its size at most mostNearCopy.
	nearOffset   = 2048
	mostNearCopy = 11
)

// snappyValues is [snappyPart] for plain values.
func snappyValues(room, values []byte, physical parquet.Type) []byte {
	switch {
	case !hasSnappyKernel:
	case physical == parquet.ByteArray:
		return snappyTexts(room, values)
	case wordCuts[physical] != nil:
		return snappyWords(room, values, wordCuts[physical])
	}
	return snappyPart(room, values)
}

// copyElement spells a copy of one size. The assembly knows that it takes 8 bytes.
type copyElement struct {
	tag, size   uint8
	offsetInTag uint32 // a mask for the offset's high bits, once they are in place
}

// copyElementTable is indexed by the bytes to copy, and by whether the offset is near.
type copyElementTable [laneLead + laneReach + 1][2]copyElement

var copyElementsBySize = func() (table copyElementTable) {
	for size := uint8(leastCopy); size < uint8(len(table)); size++ {
		far := copyElement{tag: (size-1)<<2 | 2, size: 3}
		table[size] = [2]copyElement{far, far}
		if size <= mostNearCopy {
			table[size][1] = copyElement{tag: (size-leastCopy)<<2 | 1, size: 2, offsetInTag: 0xE0}
		}
	}
	return table
}()
