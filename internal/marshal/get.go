package marshal

import (
	"bytes"
	"encoding"
	"reflect"
	"time"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/weft-data/weft/internal/gotype"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// get stores one row of an array in the zero Go value at p. If it returns false it
// may have stored a part. What it stores shares no memory with the array, though the
// strings, slices and pointers from one array share a few allocations.
type get func(p unsafe.Pointer, row int) bool

// getter prepares a get for one array.
type getter func(arrow.Array) get

// compileGet returns nil when it knows no short cut. zoned says that times without
// a zone are not to be taken in UTC.
func compileGet(from schema.Type, to reflect.Type, zoned bool) getter {
	valid := compileValidGet(from, to, zoned)
	if valid == nil {
		return nil
	}
	nullable := gotype.CanBeNull(to)
	return func(a arrow.Array) get {
		get := valid(a)
		if a.NullN() == 0 {
			return get
		}
		validity := vector.ValidityOf(a)
		return func(p unsafe.Pointer, row int) bool {
			if validity.IsNull(row) {
				return nullable
			}
			return get(p, row)
		}
	}
}

func compileValidGet(from schema.Type, to reflect.Type, zoned bool) getter {
	switch shape, kind := gotype.ShapeOf(to), from.Kind; {
	case shape == gotype.Pointer:
		return getPointer(compileValidGet(from, to.Elem(), zoned), to.Elem())
	case shape == gotype.Null:
		return getNull(compileValidGet(from, to.Field(0).Type, zoned), to.Field(1).Offset)
	case shape == gotype.Scalar && value.ScalarKind(to.Kind()) == kind:
		return getScalar(kind, to.Size())
	case to == timeType && (kind == schema.Timestamp || kind == schema.DateTime && !zoned):
		return getEach(func(ticks int64) time.Time { return value.InstantAt(ticks, from.Unit) })
	case to == timeType && kind == schema.Date && !zoned:
		return getEach(value.Date.Time)
	case to == reflect.TypeFor[value.Decimal]() && from.Equal(value.AnyDecimal):
		return getEach(value.FromAnyDecimal)
	case shape == gotype.Value && to == value.GoForm(kind):
		return getValue(from)
	case shape == gotype.Text && kind == schema.String:
		return getText(to)
	case to == floatType && kind == schema.Decimal && !vector.IsWide(from):
		return getDecimalAsFloat(from.Scale)
	case shape == gotype.Bytes && to.Kind() == reflect.Slice && kind == schema.Bytes:
		return getBytes
	case shape == gotype.Bytes && kind == schema.Bytes:
		return getByteArray(to.Len())
	case shape == gotype.List && kind == schema.List:
		return getList(compileGet(from.Elem(), to.Elem(), zoned), to)
	case hasTextKeys(to, from):
		return getMap(compileGet(from.Elem(), to.Elem(), zoned), to)
	case shape == gotype.Struct && kind == schema.Struct:
		return getStruct(from.Fields, to)
	}
	return nil
}

// alwaysGets reports whether the get for these types, if there is one, takes every value.
func alwaysGets(from schema.Type, to reflect.Type) bool {
	switch shape, kind := gotype.ShapeOf(to), from.Kind; shape {
	case gotype.Pointer:
		return alwaysGets(from, to.Elem())
	case gotype.Null:
		return alwaysGets(from, to.Field(0).Type)
	case gotype.Scalar:
		return isPlain(to, kind)
	case gotype.Value:
		return kind != schema.Time && kind != schema.Duration
	default:
		return shape == gotype.Bytes && to.Kind() == reflect.Slice
	}
}

// compileMemberGet serves a struct's field, and gives its offset.
func compileMemberGet(from schema.Type, holder reflect.Type, m *value.Member) (getter, uintptr) {
	offset, direct := offsetOf(holder, m.Index)
	if !direct || m.Typed && (!m.Type.Equal(from) || from.Kind.IsNested()) {
		return nil, 0
	}
	return compileGet(from, m.GoType, m.Zone != ""), offset
}

func getCopy[T any](a arrow.Array) get {
	values := vector.Values[T](a)
	return func(p unsafe.Pointer, row int) bool {
		*(*T)(p) = values[row]
		return true
	}
}

func getEach[Physical, T any](convert func(Physical) T) getter {
	return func(a arrow.Array) get {
		values := vector.Values[Physical](a)
		return func(p unsafe.Pointer, row int) bool {
			*(*T)(p) = convert(values[row])
			return true
		}
	}
}

func getScalar(kind schema.Kind, size uintptr) getter {
	switch {
	case kind == schema.String:
		return getString
	case kind == schema.Bool:
		return getBool
	case kind.Bits() != 8*int(size): // an int of 32 bits
		return nil
	case size == 1:
		return getCopy[uint8]
	case size == 2:
		return getCopy[uint16]
	case size == 4:
		return getCopy[uint32]
	}
	return getCopy[uint64]
}

func getBool(a arrow.Array) get {
	bools := a.(*array.Boolean)
	return func(p unsafe.Pointer, row int) bool {
		*(*bool)(p) = bools.Value(row)
		return true
	}
}

func getString(a arrow.Array) get {
	texts := vector.TextsOf(a)
	all, offsets, first := string(texts.All()), texts.Offsets, texts.Offsets[0]
	return func(p unsafe.Pointer, row int) bool {
		*(*string)(p) = all[offsets[row]-first : offsets[row+1]-first]
		return true
	}
}

func getBytes(a arrow.Array) get {
	texts := vector.TextsOf(a)
	all, offsets, first := bytes.Clone(texts.All()), texts.Offsets, texts.Offsets[0]
	if all == nil {
		all = []byte{} // an empty value is not null
	}
	return func(p unsafe.Pointer, row int) bool {
		end := offsets[row+1] - first
		*(*[]byte)(p) = all[offsets[row]-first : end : end]
		return true
	}
}

func getByteArray(length int) getter {
	return func(a arrow.Array) get {
		texts := vector.TextsOf(a)
		return func(p unsafe.Pointer, row int) bool {
			copy(unsafe.Slice((*byte)(p), length), texts.At(row))
			return len(texts.At(row)) == length
		}
	}
}

func getText(to reflect.Type) getter {
	if !reflect.PointerTo(to).Implements(reflect.TypeFor[encoding.TextUnmarshaler]()) {
		return nil
	}
	return func(a arrow.Array) get {
		copied := getBytes(a) // the method might keep its argument
		var text []byte
		return func(p unsafe.Pointer, row int) bool {
			copied(unsafe.Pointer(&text), row)
			return reflect.NewAt(to, p).Interface().(encoding.TextUnmarshaler).UnmarshalText(text) == nil
		}
	}
}

func getDecimalAsFloat(scale int) getter {
	return func(a arrow.Array) get {
		values := vector.Values[[2]uint64](a)
		return func(p unsafe.Pointer, row int) (ok bool) {
			*(*float64)(p), ok = value.QuickFloat(value.DecimalFrom128(int64(values[row][1]), values[row][0], scale))
			return ok
		}
	}
}

func getValue(t schema.Type) getter {
	switch {
	case t.Kind == schema.Date:
		return getCopy[value.Date]
	case t.Kind == schema.UUID:
		return getCopy[value.UUID]
	case t.Kind == schema.Decimal && !vector.IsWide(t) && t.Scale != value.AnyDecimal.Scale:
		return getEach(func(w [2]uint64) value.Decimal { return value.DecimalFrom128(int64(w[1]), w[0], t.Scale) })
	case t.Kind == schema.DateTime:
		return getEach(func(ticks int64) value.DateTime { return value.DateTimeOf(value.InstantAt(ticks, t.Unit)) })
	case t.Kind.HasUnit() && t.Unit >= schema.Microsecond:
		return getNanoseconds(1e9 / t.Unit.PerSecond())
	}
	return nil
}

// getNanoseconds serves times of day and durations.
func getNanoseconds(factor int64) getter {
	return func(a arrow.Array) get {
		values := vector.Values[int64](a)
		return func(p unsafe.Pointer, row int) bool {
			*(*int64)(p) = values[row] * factor
			return values[row]*factor/factor == values[row]
		}
	}
}

func allocate(element reflect.Type, n int) unsafe.Pointer {
	return reflect.MakeSlice(reflect.SliceOf(element), n, n).UnsafePointer()
}

func getPointer(held getter, element reflect.Type) getter {
	if held == nil {
		return nil
	}
	return func(a arrow.Array) get {
		get, slab, size := held(a), allocate(element, a.Len()), element.Size()
		return func(p unsafe.Pointer, row int) bool {
			target := unsafe.Add(slab, uintptr(row)*size)
			*(*unsafe.Pointer)(p) = target
			return get(target, row)
		}
	}
}

func getNull(held getter, validOffset uintptr) getter {
	if held == nil {
		return nil
	}
	return func(a arrow.Array) get {
		get := held(a)
		return func(p unsafe.Pointer, row int) bool {
			*(*bool)(unsafe.Add(p, validOffset)) = true
			return get(p, row)
		}
	}
}
