package jsoncol

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080
)

func word(text []byte, at int) uint64 { return binary.LittleEndian.Uint64(text[at : at+8]) }

// special marks the first quote, backslash or control character in a word.
// Marks after the first mean nothing.
func special(w uint64) uint64 {
	// Flipping bit 1 moves the quote next to the control characters.
	return ((w ^ 0x02*lowBits - 0x21*lowBits) | (w ^ '\\'*lowBits - lowBits)) &^ w & highBits
}

// plainEnd returns the offset of the first special byte from i on.
func plainEnd(text []byte, i int) int {
	for ; ; i += 8 {
		if marks := special(binary.LittleEndian.Uint64(text[i : i+8])); marks != 0 {
			return i + bits.TrailingZeros64(marks)>>3
		}
	}
}

// stringEnd returns the offset of the closing quote of the string whose text
// starts at i.
func (s *Scanner) stringEnd(i int) (int, kind) {
	text, k := s.text, str
	for {
		if text[i] != '\\' {
			i = plainEnd(text, i)
		}
		switch text[i] {
		case '"':
			return i, k
		case '\\':
			_, size := escape(text[i:])
			if size == 0 {
				return s.badEscape(i), k
			}
			i, k = i+size, str|escaped
		default:
			return s.expected(i, "a closing quote, or an escape for the control character"), k
		}
	}
}

func (s *Scanner) badEscape(i int) int {
	if s.text[i+1] == 'u' && hex4(s.text[i+2:]) >= 0 {
		return s.fail(i, string(s.text[i:i+6])+" is a lone surrogate, which stands for no character")
	}
	return s.fail(i, `not valid JSON: a backslash that starts no escape (write it as \\)`)
}

var shortEscapes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// escape decodes the escape that starts text. Its size is 0 when it is invalid.
func escape(text []byte) (r rune, size int) {
	if text[1] != 'u' {
		if r = rune(shortEscapes[text[1]]); r == 0 {
			return 0, 0
		}
		return r, 2
	}
	switch r = hex4(text[2:]); {
	case r < 0:
		return 0, 0
	case !utf16.IsSurrogate(r):
		return r, 6
	case text[6] != '\\' || text[7] != 'u':
		return 0, 0
	}
	if r = utf16.DecodeRune(r, hex4(text[8:])); r == utf8.RuneError {
		return 0, 0
	}
	return r, 12
}

var hexDigits = func() (digits [256]int8) {
	for c := range digits {
		digits[c] = int8(max(bytes.IndexByte([]byte("0123456789abcdef"), byte(c)), bytes.IndexByte([]byte("0123456789ABCDEF"), byte(c))))
	}
	return digits
}()

// hex4 is negative unless text starts with four hexadecimal digits.
func hex4(text []byte) rune {
	_ = text[3]
	return rune(hexDigits[text[0]])<<12 | rune(hexDigits[text[1]])<<8 | rune(hexDigits[text[2]])<<4 | rune(hexDigits[text[3]])
}

// appendUnescaped decodes the string that the scanner found at text[i:end].
func appendUnescaped(dst, text []byte, i, end int) []byte {
	for i < end {
		if text[i] == '\\' {
			r, size := escape(text[i:])
			dst, i = utf8.AppendRune(dst, r), i+size
			continue
		}
		plain := plainEnd(text, i) // a valid string has nothing special but escapes and its end
		dst, i = append(dst, text[i:plain]...), plain
	}
	return dst
}

// digitsEnd returns the offset of the first byte from i on that is no digit.
func digitsEnd(text []byte, i int) int {
	for {
		w := word(text, i) ^ '0'*lowBits
		if marks := (w + 0x76*lowBits | w) & highBits; marks != 0 {
			return i + bits.TrailingZeros64(marks)>>3
		}
		i += 8
	}
}

// numberEnd also takes NaN and Infinity, which Python writes by default.
func (s *Scanner) numberEnd(start int) int {
	text, i := s.text, start
	if text[i] == '-' {
		i++
	}
	end := digitsEnd(text, i)
	switch {
	case end == i && text[i] == 'I':
		return s.literalEnd(i, "Infinity")
	case end == i:
		return s.literalEnd(start, "NaN")
	case text[i] == '0' && end > i+1:
		return s.fail(start, "not valid JSON: a number with a leading zero (put it in quotes)")
	}
	if text[end] == '.' {
		i = end + 1
		end = digitsEnd(text, i)
	}
	if end > i && text[end]|0x20 == 'e' {
		if i = end + 1; text[i] == '+' || text[i] == '-' {
			i++
		}
		end = digitsEnd(text, i)
	}
	if end == i {
		return s.expected(i, "a digit")
	}
	return end
}

func (s *Scanner) literalEnd(i int, literal string) int {
	if string(s.text[i:i+len(literal)]) != literal {
		return s.expected(i, "a value")
	}
	return i + len(literal)
}

// AppendCompact appends a value that a [Scanner] has accepted, without the space
// between its tokens. Every token keeps its spelling, but for NaN and Infinity,
// which become strings so that the result is valid JSON.
func AppendCompact(dst, value []byte) []byte {
	copied := 0
	for i := 0; i < len(value); i++ {
		switch c := value[i]; {
		case c == '"':
			i = closingQuote(value, i+1)
		case c <= ' ':
			dst, copied = append(dst, value[copied:i]...), i+1
		case c == 'N' || c == 'I' || c == '-' && value[i+1] == 'I':
			end := i + bytes.IndexAny(value[i+1:], "Ny") + 2
			dst = append(append(dst, value[copied:i]...), '"')
			dst = append(append(dst, value[i:end]...), '"')
			i, copied = end-1, end
		}
	}
	return append(dst, value[copied:]...)
}

// IsNonFinite reports whether text is one of the three numbers that JSON lacks
// and a [Scanner] takes.
func IsNonFinite(text []byte) bool {
	return string(text) == "NaN" || string(text) == "Infinity" || string(text) == "-Infinity"
}
