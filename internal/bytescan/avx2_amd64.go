//go:build !purego

package bytescan

import (
	"math/bits"
	"unicode/utf8"

	"golang.org/x/sys/cpu"
)

var hasAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasPOPCNT

// bitPlaces lists the set bits of every byte.
var bitPlaces = func() (table [256][8]byte) {
	for b := range table {
		for n, mask := 0, uint8(b); mask != 0; n, mask = n+1, mask&(mask-1) {
			table[b][n] = byte(bits.TrailingZeros8(mask))
		}
	}
	return table
}()

func classify(masks []Masks, text []byte, wanted [4]byte) bool {
	if !hasAVX2 {
		return classifyPortable(masks, text, wanted)
	}
	return classifyAVX2(&masks[0], &text[0], len(masks), &wanted)
}

func positions(dst []uint32, set []uint64) {
	if !hasAVX2 {
		positionsPortable(dst, set)
		return
	}
	positionsAVX2(&dst[0], &set[0], len(set), &bitPlaces)
}

func (s Special) index(text []byte) int {
	if !hasAVX2 || len(text) < 32 {
		return s.indexPortable(text)
	}
	return indexAVX2(&text[0], len(text), &s)
}

// ValidUTF8 is [utf8.Valid], several times as fast on text that is not ASCII.
func ValidUTF8(text []byte) bool {
	const vector, lookBack = 32, utf8.UTFMax - 1
	if !hasAVX2 || len(text) < 2*vector {
		return utf8.Valid(text)
	}
	// The vectors check each byte against the three before it. That leaves the
	// characters that touch the first three bytes or the last vector's end.
	vectors := (len(text) - lookBack) / vector
	head, tail := lookBack, lookBack+vectors*vector-1
	for n := 0; n < lookBack && !utf8.RuneStart(text[head]); n++ {
		head++
	}
	for n := 0; n < lookBack && !utf8.RuneStart(text[tail]); n++ {
		tail--
	}
	return validAVX2(&text[lookBack], vectors, &utf8Tables) && utf8.Valid(text[:head]) && utf8.Valid(text[tail:])
}

// The faults that a pair of bytes can have, after Keiser and Lemire, "Validating
// UTF-8 in less than one instruction per byte".
const (
	tooShort = 1 << iota
	tooLong
	overlong3
	tooLarge
	surrogate
	overlong2
	overlong4 // also stands for a lead past F4 followed by 80 to 8F
	twoTails  // no fault as the third or fourth byte of a character

	anyLow   = tooShort | tooLong | twoTails
	pastF4   = anyLow | tooLarge | overlong4
	anyTrail = tooLong | overlong2 | twoTails
)

// utf8Tables maps the first byte's high and low half, and the second byte's high
// half, to the faults that they allow. A pair has those that all three allow.
var utf8Tables = [3][16]byte{
	{
		tooLong, tooLong, tooLong, tooLong, tooLong, tooLong, tooLong, tooLong, twoTails, twoTails, twoTails, twoTails,
		tooShort | overlong2, tooShort, tooShort | overlong3 | surrogate, tooShort | tooLarge | overlong4,
	},
	{
		anyLow | overlong2 | overlong3 | overlong4, anyLow | overlong2, anyLow, anyLow, anyLow | tooLarge,
		pastF4, pastF4, pastF4, pastF4, pastF4, pastF4, pastF4, pastF4, pastF4 | surrogate, pastF4, pastF4,
	},
	{
		tooShort, tooShort, tooShort, tooShort, tooShort, tooShort, tooShort, tooShort,
		anyTrail | overlong3 | overlong4, anyTrail | overlong3 | tooLarge, anyTrail | surrogate | tooLarge, anyTrail | surrogate | tooLarge,
		tooShort, tooShort, tooShort, tooShort,
	},
}

//go:noescape
func classifyAVX2(masks *Masks, text *byte, words int, wanted *[4]byte) (ascii bool)

//go:noescape
func positionsAVX2(dst *uint32, set *uint64, words int, places *[256][8]byte)

//go:noescape
func validAVX2(text *byte, vectors int, tables *[3][16]byte) (valid bool)

//go:noescape
func indexAVX2(text *byte, size int, special *Special) int
