package marshal

import (
	"reflect"
	"unicode/utf8"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weft-data/weft/internal/bytescan"
	"github.com/weft-data/weft/internal/gotype"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// bulk is a [put] for n values that lie stride bytes apart.
type bulk func(c *vector.Column, first unsafe.Pointer, stride uintptr, n int) bool

// compileBulk serves the commonest Go types, for a column that has a put. It returns nil for the others.
func compileBulk(from reflect.Type, to schema.Kind) bulk {
	switch size := from.Size(); {
	case !isPlain(from, to):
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

// isPlain reports whether a Go type holds a column's values as they are.
func isPlain(t reflect.Type, kind schema.Kind) bool {
	return gotype.ShapeOf(t) == gotype.Scalar && value.ScalarKind(t.Kind()) == kind || t == reflect.TypeFor[value.Date]() && kind == schema.Date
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

// bulkGet is a [get] for the rows from start up to end, none of them null. The Go
// value of each row lies stride bytes after that of the last, from row 0 at base.
type bulkGet func(base unsafe.Pointer, stride uintptr, start, end int)

// compileBulkGet serves the commonest Go types, for a column that has a get. It returns nil for the others.
func compileBulkGet(from schema.Type, to reflect.Type) func(arrow.Array) bulkGet {
	switch size := to.Size(); {
	case !isPlain(to, from.Kind):
		return nil
	case from.Kind == schema.String:
		return getStrings
	case size == 8:
		return getCopies[uint64]
	case size == 4:
		return getCopies[uint32]
	}
	return nil
}

func getCopies[T any](a arrow.Array) bulkGet {
	values := vector.Values[T](a)
	return func(base unsafe.Pointer, stride uintptr, start, end int) {
		for i, v := range values[start:end] {
			*(*T)(unsafe.Add(base, uintptr(start+i)*stride)) = v
		}
	}
}

func getStrings(a arrow.Array) bulkGet {
	texts := vector.TextsOf(a)
	all, offsets, first := string(texts.All()), texts.Offsets, texts.Offsets[0]
	return func(base unsafe.Pointer, stride uintptr, start, end int) {
		for row := start; row < end; row++ {
			*(*string)(unsafe.Add(base, uintptr(row)*stride)) = all[offsets[row]-first : offsets[row+1]-first]
		}
	}
}
