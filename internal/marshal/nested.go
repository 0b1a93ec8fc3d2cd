package marshal

import (
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/weft-data/weft/internal/gotype"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// sliceHeader is the layout of every slice.
type sliceHeader struct {
	data     unsafe.Pointer
	len, cap int
}

// putSequence serves a slice or an array, given what to do with its elements.
func putSequence(from reflect.Type, notNull bool, all func(c *vector.Column, first unsafe.Pointer, n int) bool) put {
	if from.Kind() == reflect.Array {
		n := from.Len()
		return func(c *vector.Column, p unsafe.Pointer) bool { return all(c, p, n) }
	}
	return putUnlessNil(notNull, func(c *vector.Column, p unsafe.Pointer) bool {
		return all(c, (*sliceHeader)(p).data, (*sliceHeader)(p).len)
	})
}

func putList(from reflect.Type, to schema.Field) put {
	element, size := compilePut(from.Elem(), to.Type.Fields[0]), from.Elem().Size()
	if element == nil {
		return nil
	}
	return putSequence(from, to.NotNull, func(c *vector.Column, first unsafe.Pointer, n int) bool {
		for i := range uintptr(n) {
			if !element(c.Children[0], unsafe.Add(first, i*size)) {
				return false
			}
		}
		c.EndNested()
		return true
	})
}

func getList(elements getter, to reflect.Type) getter {
	if elements == nil {
		return nil
	}
	size, isSlice := to.Elem().Size(), to.Kind() == reflect.Slice
	return func(a arrow.Array) get {
		get, offsets := elements(a.(*array.List).ListValues()), vector.OffsetsOf(a)
		var slab unsafe.Pointer
		if isSlice { // with one more element, for an empty last row to point at
			slab = allocate(to.Elem(), a.(*array.List).ListValues().Len()+1)
		}
		return func(p unsafe.Pointer, row int) bool {
			at, n := int(offsets[row]), int(offsets[row+1]-offsets[row])
			if isSlice {
				*(*sliceHeader)(p) = sliceHeader{unsafe.Add(slab, uintptr(at)*size), n, n}
				p = (*sliceHeader)(p).data
			} else if n != to.Len() {
				return false
			}
			for i := range n {
				if !get(unsafe.Add(p, uintptr(i)*size), at+i) {
					return false
				}
			}
			return true
		}
	}
}

// hasTextKeys reports whether a Go type and a column type are both maps from plain strings.
func hasTextKeys(goType reflect.Type, t schema.Type) bool {
	return gotype.ShapeOf(goType) == gotype.Map && goType.Key() == reflect.TypeFor[string]() &&
		t.Kind == schema.Map && t.Key().Kind == schema.String
}

// putMap sorts the entries, since a Go map has no order of its own.
func putMap(from reflect.Type, to schema.Field) put {
	element, elements := compilePut(from.Elem(), to.Type.Fields[1]), reflect.SliceOf(from.Elem())
	if element == nil {
		return nil
	}
	type entry struct {
		key   string
		value unsafe.Pointer
	}
	return putUnlessNil(to.NotNull, func(c *vector.Column, p unsafe.Pointer) bool {
		m := reflect.NewAt(from, p).Elem()
		entries, values := make([]entry, m.Len()), reflect.MakeSlice(elements, m.Len(), m.Len())
		for i, iterator := 0, m.MapRange(); iterator.Next(); i++ {
			reflect.ValueOf(&entries[i].key).Elem().SetIterKey(iterator)
			values.Index(i).SetIterValue(iterator)
			entries[i].value = values.Index(i).Addr().UnsafePointer()
		}
		slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(a.key, b.key) })
		for i := range entries {
			if !putString(c.Children[0], unsafe.Pointer(&entries[i].key)) || !element(c.Children[1], entries[i].value) {
				return false
			}
		}
		c.EndNested()
		return true
	})
}

func getMap(elements getter, to reflect.Type) getter {
	if elements == nil {
		return nil
	}
	return func(a arrow.Array) get {
		getKey, getElement, offsets := getString(a.(*array.Map).Keys()), elements(a.(*array.Map).Items()), vector.OffsetsOf(a)
		key, element := reflect.New(to.Key()), reflect.New(to.Elem())
		return func(p unsafe.Pointer, row int) bool {
			start, end := int(offsets[row]), int(offsets[row+1])
			m := reflect.MakeMapWithSize(to, end-start)
			for i := start; i < end; i++ {
				if element.Elem().SetZero(); !getKey(key.UnsafePointer(), i) || !getElement(element.UnsafePointer(), i) {
					return false
				}
				m.SetMapIndex(key.Elem(), element.Elem())
			}
			reflect.NewAt(to, p).Elem().Set(m)
			return m.Len() == end-start // or else a key is repeated
		}
	}
}

func putStruct(from reflect.Type, to []schema.Field) put {
	members, err := value.Members(from)
	if err != nil || len(members) != len(to) {
		return nil
	}
	puts, offsets := make([]put, len(to)), make([]uintptr, len(to))
	for i := range to {
		if puts[i], offsets[i] = compileMemberPut(from, &members[i], to[i]); puts[i] == nil || members[i].Name != to[i].Name {
			return nil
		}
	}
	return func(c *vector.Column, p unsafe.Pointer) bool {
		for i, put := range puts {
			if !put(c.Children[i], unsafe.Add(p, offsets[i])) {
				return false
			}
		}
		c.EndNested()
		return true
	}
}

func getStruct(from []schema.Field, to reflect.Type) getter {
	members, err := value.Members(to)
	if err != nil {
		return nil
	}
	positions := schema.Match(schema.Names(value.MemberFields(members)), schema.Names(from))
	getters, offsets := make([]getter, len(members)), make([]uintptr, len(members))
	for i, at := range positions {
		if at < 0 {
			return nil
		}
		if getters[i], offsets[i] = compileMemberGet(from[at].Type, to, &members[i]); getters[i] == nil {
			return nil
		}
	}
	return func(a arrow.Array) get {
		gets := make([]get, len(getters))
		for i, at := range positions {
			gets[i] = getters[i](a.(*array.Struct).Field(at))
		}
		return func(p unsafe.Pointer, row int) bool {
			for i, get := range gets {
				if !get(unsafe.Add(p, offsets[i]), row) {
					return false
				}
			}
			return true
		}
	}
}
