// Package bytescan finds bytes in text 64 at a time. It uses AVX2 where the
// processor has it, and word arithmetic elsewhere or under the build tag purego.
package bytescan

import (
	"encoding/binary"
	"math/bits"
)

// Word is how many bytes of text one mask covers.
const Word = 64

// Masks has a bit, the first lowest, for each place in 64 bytes where each of
// four wanted bytes stands.
type Masks [4]uint64

// Classify fills one Masks for every 64 bytes of text, which must have that many,
// and reports whether they are all ASCII.
func Classify(masks []Masks, text []byte, wanted [4]byte) (ascii bool) {
	return len(masks) == 0 || classify(masks, text[:len(masks)*Word], wanted)
}

// Spare is how many entries past the last position [Positions] may overwrite.
const Spare = 8

// Positions writes the position of each set bit to dst, in order, and returns
// those entries. Count is their number; dst must have [Spare] more.
func Positions(dst []uint32, set []uint64, count int) []uint32 {
	if dst = dst[:count+Spare]; count > 0 {
		positions(dst, set)
	}
	return dst[:count]
}

func classifyPortable(masks []Masks, text []byte, wanted [4]byte) (ascii bool) {
	const ones, low = 0x0101010101010101, 0x7F7F7F7F7F7F7F7F
	const gather = 0x0002040810204081 // moves each byte's high bit into the top byte
	var all uint64
	for i := range masks {
		var m Masks
		for at := 0; at < Word; at += 8 {
			word := binary.LittleEndian.Uint64(text[i*Word+at:])
			all |= word
			for k, b := range wanted {
				differs := word ^ uint64(b)*ones
				m[k] |= ^(differs&low + low | differs | low) * gather >> 56 << at
			}
		}
		masks[i] = m
	}
	return all&^low == 0
}

func positionsPortable(dst []uint32, set []uint64) {
	n := 0
	for i, mask := range set {
		for ; mask != 0; mask &= mask - 1 {
			dst[n] = uint32(i*Word + bits.TrailingZeros64(mask))
			n++
		}
	}
}

// Special stands for two bytes and all those below the space.
type Special [2]byte

// Index returns the place of the first special byte, or -1.
func (s Special) Index(text []byte) int { return s.index(text) }

func (s Special) indexPortable(text []byte) int {
	const ones = 0x0101010101010101
	at := 0
	for ; at+8 <= len(text); at += 8 {
		word := binary.LittleEndian.Uint64(text[at:])
		a, b := word^uint64(s[0])*ones, word^uint64(s[1])*ones
		if marks := ((word-' '*ones)&^word | (a-ones)&^a | (b-ones)&^b) & (0x80 * ones); marks != 0 {
			return at + bits.TrailingZeros64(marks)/8
		}
	}
	for ; at < len(text); at++ {
		if c := text[at]; c < ' ' || c == s[0] || c == s[1] {
			return at
		}
	}
	return -1
}

// ASCII reports whether every byte is below 128.
func ASCII(text []byte) bool {
	var all uint64
	for le := binary.LittleEndian; len(text) >= 32; text = text[32:] {
		if (le.Uint64(text)|le.Uint64(text[8:])|le.Uint64(text[16:])|le.Uint64(text[24:]))&0x8080808080808080 != 0 {
			return false
		}
	}
	for _, c := range text {
		all |= uint64(c)
	}
	return all < 0x80
}
