//go:build !amd64 || purego

package bytescan

import "unicode/utf8"

func classify(masks []Masks, text []byte, wanted [4]byte) bool {
	return classifyPortable(masks, text, wanted)
}

func positions(dst []uint32, set []uint64) { positionsPortable(dst, set) }

func (s Special) index(text []byte) int { return s.indexPortable(text) }

// ValidUTF8 is [utf8.Valid].
func ValidUTF8(text []byte) bool { return utf8.Valid(text) }
