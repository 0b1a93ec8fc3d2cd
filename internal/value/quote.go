package value

import (
	"encoding/binary"
	"math/bits"
)

// AppendQuoted appends text as a JSON string, escaping only what JSON demands.
// It may read spare capacity of text and write to spare capacity of dst.
func AppendQuoted(dst, text []byte) []byte {
	dst = append(dst, '"')
	for len(text) > 0 {
		var word uint64
		if cap(text) >= 8 {
			word = binary.LittleEndian.Uint64(text[:8])
		} else {
			var last [8]byte
			copy(last[:], text)
			word = binary.LittleEndian.Uint64(last[:])
		}
		marks := escapeMarks(word)
		if marks == 0 && len(text) > 8 {
			dst, text = binary.LittleEndian.AppendUint64(dst, word), text[8:]
			continue
		}
		plain := bits.TrailingZeros64(marks) / 8
		if plain >= len(text) {
			dst = appendWord(dst, word, len(text))
			break
		}
		dst, text = appendEscape(appendWord(dst, word, plain), text[plain]), text[plain+1:]
	}
	return append(dst, '"')
}

// escapeMarks sets the top bit of the first byte that is a control character,
// a quote or a backslash, and of no byte before it.
func escapeMarks(word uint64) uint64 {
	return ((word - ones*' ') | (word ^ ones*'"' - ones) | (word ^ ones*'\\' - ones)) &^ word & highBits
}

func appendEscape(dst []byte, c byte) []byte {
	const digits = "0123456789abcdef"
	switch c {
	case '"', '\\':
		return append(dst, '\\', c)
	case '\n':
		return append(dst, '\\', 'n')
	case '\r':
		return append(dst, '\\', 'r')
	case '\t':
		return append(dst, '\\', 't')
	}
	return append(dst, '\\', 'u', '0', '0', digits[c>>4], digits[c&15])
}
