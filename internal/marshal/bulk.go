package marshal

import (
	"reflect"
	"unicode/utf8"
	"unsafe"

	"github.com/weft-data/weft/internal/bytescan"
	"github.com/weft-data/weft/internal/gotype"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/internal/vector"
)

// bulk is a [put] for n values that lie stride bytes apart.
type bulk func(c *vector.Column, first unsafe.Pointer, stride uintptr, n int) bool

// compileBulk serves the commonest Go types, for a column that has a put. It returns nil for the others.
func compileBulk(from reflect.Type) bulk {
	switch size := from.Size(); {
	case gotype.ShapeOf(from) != gotype.Scalar && from != reflect.TypeFor[value.Date]():
		return nil
	case from.Kind() == reflect.String:
		return bulkStrings
	case size == 8:
		return bulkCopy[uint64]
	case size == 4:
		return bulkCopy[uint32]
	case size == 1:
		return bulkCopy[uint8]
	}
	return nil
}

func bulkCopy[T any](c *vector.Column, first unsafe.Pointer, stride uintptr, n int) bool {
	slots := vector.Extend[T](c, n)
	for i := range slots {
		slots[i] = *(*T)(unsafe.Add(first, uintptr(i)*stride))
	}
	return true
}

// bulkStrings checks all the text at once. That holds for each string, as long as
// none starts in the middle of a character.
func bulkStrings(c *vector.Column, first unsafe.Pointer, stride uintptr, n int) bool {
	at := func(i int) string { return *(*string)(unsafe.Add(first, uintptr(i)*stride)) }
	size, aligned := 0, true
	for i := range n {
		s := at(i)
		size, aligned = size+len(s), aligned && (s == "" || utf8.RuneStart(s[0]))
	}
	ends, text := c.ExtendText(n, size)
	for i := range ends {
		text = append(text, at(i)...)
		ends[i] = int32(len(text))
	}
	return aligned && bytescan.ValidUTF8(text[len(text)-size:])
}
