package value

import (
	"encoding/base64"
	"errors"
	"unsafe"
)

// Why text does not fit a type.
var (
	ErrSyntax = errors.New("not a value of the type")
	ErrRange  = errors.New("out of the type's range")
	// ErrInexact comes with the value cut to fit or, for a float, the nearest one.
	ErrInexact = errors.New("has more digits than the type holds")
)

// ParseBool reads true or false in any letter case.
func ParseBool(text []byte) (bool, error) {
	switch {
	case isWord(text, "true"):
		return true, nil
	case isWord(text, "false"):
		return false, nil
	}
	return false, ErrSyntax
}

// ParseUUID reads the spellings that the standard library does.
func ParseUUID(text []byte) ([16]byte, error) {
	var id UUID
	if id.UnmarshalText(text) != nil {
		return id, ErrSyntax
	}
	return id, nil
}

// ParseBytes appends the bytes that text spells in base64.
func ParseBytes(dst, text []byte) ([]byte, error) {
	decoded, err := base64.StdEncoding.AppendDecode(dst, text)
	if err != nil {
		return dst, ErrSyntax
	}
	return decoded, nil
}

// IsNullWord reports whether text is one of the spellings that stand for null
// in a column that is otherwise typed.
func IsNullWord(text []byte) bool {
	switch string(text) {
	case "NA", "N/A", "n/a", "#N/A", "null", "NULL", `\N`:
		return true
	}
	return false
}

// Trim drops the spaces, tabs and no-break spaces around a value.
func Trim(text []byte) []byte {
	for n := spaceAt(text); n > 0; n = spaceAt(text) {
		text = text[n:]
	}
	for {
		switch n := len(text); {
		case n > 0 && (text[n-1] == ' ' || text[n-1] == '\t'):
			text = text[:n-1]
		case n > 1 && text[n-1] == 0xA0 && text[n-2] == 0xC2:
			text = text[:n-2]
		case n > 2 && spaceAt(text[n-3:]) == 3:
			text = text[:n-3]
		default:
			return text
		}
	}
}

// spaceAt returns the length of the space that text starts with, or 0.
func spaceAt(text []byte) int {
	switch {
	case len(text) == 0:
		return 0
	case text[0] == ' ' || text[0] == '\t':
		return 1
	case hasPrefix(text, "\u00a0"):
		return 2
	case hasPrefix(text, "\u202f"):
		return 3
	}
	return 0
}

func hasPrefix(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}

// isWord reports whether text is the lower-case ASCII word in any letter case.
func isWord(text []byte, word string) bool {
	if len(text) != len(word) {
		return false
	}
	for i, c := range text {
		if c|0x20 != word[i] {
			return false
		}
	}
	return true
}

func isDigit(c byte) bool  { return c-'0' <= 9 }
func isLetter(c byte) bool { return c|0x20-'a' < 26 }

// borrow views text as a string for a call that does not keep it.
func borrow(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }
