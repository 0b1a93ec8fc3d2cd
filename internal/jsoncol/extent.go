package jsoncol

import (
	"bytes"
	"math/bits"
)

// ValueLength finds the end of the value that starts text by its quotes and
// brackets alone, which is several times faster than scanning it. When text ends
// first, the value is not whole. It needs no padding.
func ValueLength(text []byte) (length int, whole bool) {
	switch {
	case len(text) == 0:
	case text[0] == '{' || text[0] == '[':
		length = closingBracket(text)
	case text[0] == '"':
		length = closingQuote(text, 1)
	default:
		if length = bytes.IndexAny(text, ",:]} \t\r\n"); length >= 0 {
			return length, true
		}
		return len(text), false
	}
	return min(length+1, len(text)), length < len(text)
}

// closingBracket stops only at brackets and backslashes, and counts the quotes
// that it passes to know whether it is inside a string.
func closingBracket(text []byte) int {
	const low7 = 0x7F * lowBits
	depth, quotes := 0, 0
	for i := 0; i < len(text); {
		var w uint64
		if i+8 <= len(text) {
			w = word(text, i)
		} else {
			var tail [8]byte
			copy(tail[:], text[i:])
			w = word(tail[:], 0)
		}
		folded := w&low7 | 0x20*lowBits // [ \ ] become { | }
		stops := (folded + (0x80-'{')*lowBits) &^ (folded + (0x7F-'}')*lowBits) &^ w & highBits
		isQuote := ^((w&low7 ^ '"'*lowBits + low7) | w) & highBits
		if quotes += bits.OnesCount64(isQuote & (stops - 1) &^ stops); stops == 0 {
			i += 8
			continue
		}
		switch i += bits.TrailingZeros64(stops) >> 3; {
		case quotes&1 == 1:
			if text[i] == '\\' {
				i++
			}
		case text[i]|0x20 == '{':
			depth++
		case text[i]|0x20 == '}':
			if depth--; depth == 0 {
				return i
			}
		}
		i++
	}
	return len(text)
}

// closingQuote returns the offset of the first quote from i on that no backslash
// escapes, or len(text).
func closingQuote(text []byte, i int) int {
	for i < len(text) {
		if i+8 <= len(text) {
			marks := special(word(text, i))
			if marks == 0 {
				i += 8
				continue
			}
			i += bits.TrailingZeros64(marks) >> 3
		}
		switch text[i] {
		case '"':
			return i
		case '\\':
			i++
		}
		i++
	}
	return len(text)
}
