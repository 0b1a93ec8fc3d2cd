package vector

import (
	"bytes"
	"fmt"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/schema"
)

// Get returns one cell as a Go value. For many cells of a column use [Getter].
func Get(t schema.Type, a arrow.Array, row int) any { return Getter(t, a)(row) }

// Getter returns a function from a row to its value in the Go forms of package
// value, which shares no memory with a. What has no such form comes as text: a
// foreign value as JSON, and a duration of over 292 years as a string.
func Getter(t schema.Type, a arrow.Array) func(row int) any {
	validity, get := ValidityOf(a), validGetter(t, a)
	if validity.bitmap == nil {
		return get
	}
	return func(row int) any {
		if validity.IsNull(row) {
			return nil
		}
		return get(row)
	}
}

func validGetter(t schema.Type, a arrow.Array) func(row int) any {
	switch {
	case t.Kind.IsNested():
		return nestedGetter(t, a)
	case t.Kind == schema.Null || t.Kind == schema.Foreign:
		return func(row int) any { return value.JSON(appendForeign(nil, a, row)) }
	case isText(t):
		return textGetter(t.Kind, TextsOf(a))
	}
	words := wordsReader(t, a)
	return func(row int) any {
		v, err := value.FromWords(t, words(row))
		if err != nil {
			return string(Text(t, a)(nil, row))
		}
		return v
	}
}

func textGetter(kind schema.Kind, texts Texts) func(row int) any {
	switch kind {
	case schema.String:
		return func(row int) any { return string(texts.At(row)) }
	case schema.Bytes:
		return func(row int) any { return append([]byte{}, texts.At(row)...) }
	}
	return func(row int) any { return value.JSON(bytes.TrimSpace(texts.At(row))) }
}

func nestedGetter(t schema.Type, a arrow.Array) func(row int) any {
	getters := make([]func(int) any, len(t.Fields))
	for i, child := range childrenOf(a) {
		getters[i] = Getter(t.Fields[i].Type, child)
	}
	switch t.Kind {
	case schema.List:
		offsets := OffsetsOf(a)
		return func(row int) any { return collect(offsets[row], offsets[row+1], getters[0]) }
	case schema.Map:
		offsets := OffsetsOf(a)
		entry := func(at int) value.Entry { return value.Entry{Key: getters[0](at), Value: getters[1](at)} }
		return func(row int) any { return value.Map(collect(offsets[row], offsets[row+1], entry)) }
	}
	names := schema.Names(t.Fields)
	return func(row int) any {
		return value.Record{Names: names, Values: collect(0, int32(len(names)), func(i int) any { return getters[i](row) })}
	}
}

func collect[T any](start, end int32, at func(int) T) []T {
	all := make([]T, end-start)
	for i := range all {
		all[i] = at(int(start) + i)
	}
	return all
}

// wordsReader returns the physical values of a fixed-width array.
func wordsReader(t schema.Type, a arrow.Array) func(row int) value.Words {
	switch {
	case IsWide(t):
		values := Values[value.Words](a)
		return func(row int) value.Words { return values[row] }
	case t.Kind == schema.Decimal || t.Kind == schema.UUID:
		values := Values[[2]uint64](a)
		return func(row int) value.Words {
			sign := uint64(int64(values[row][1]) >> 63)
			return value.Words{values[row][0], values[row][1], sign, sign}
		}
	}
	word := wordReader(t, a)
	return func(row int) value.Words { return value.Words{uint64(word(row))} }
}

// wordReader serves the types that fit one word. A float comes as a float64's bits.
func wordReader(t schema.Type, a arrow.Array) func(row int) int64 {
	switch kind := t.Kind; {
	case kind == schema.Bool:
		bools := a.(*array.Boolean)
		return func(row int) int64 { return int64(bit(bools.Value(row))) }
	case kind == schema.Float32:
		values := Values[float32](a)
		return func(row int) int64 { return int64(math.Float64bits(float64(values[row]))) }
	case kind == schema.Int8:
		return widened(Values[int8](a))
	case kind == schema.Int16:
		return widened(Values[int16](a))
	case kind == schema.Int32 || kind == schema.Date || isTime32(t):
		return widened(Values[int32](a))
	case kind == schema.Uint8:
		return widened(Values[uint8](a))
	case kind == schema.Uint16:
		return widened(Values[uint16](a))
	case kind == schema.Uint32:
		return widened(Values[uint32](a))
	}
	return widened(Values[int64](a))
}

func widened[T integer](values []T) func(row int) int64 {
	return func(row int) int64 { return int64(values[row]) }
}

func bit(truth bool) uint8 {
	if truth {
		return 1
	}
	return 0
}

// AppendWords adds the physical form of a value to a fixed-width column.
func (c *Column) AppendWords(w value.Words) {
	switch {
	case c.width == 8:
		Append(c, w[0])
	case c.typ.Kind == schema.Float32:
		Append(c, float32(w.Float()))
	case c.width == 4:
		Append(c, uint32(w[0]))
	case c.width == 2:
		Append(c, uint16(w[0]))
	case c.width == 1:
		Append(c, uint8(w[0]))
	case c.width == 16:
		Append(c, [2]uint64(w[:]))
	default:
		Append(c, w)
	}
}

// AppendValue adds a value in one of the Go forms of package value, converted
// strictly to the column's type. After an error the column is as it was.
func (c *Column) AppendValue(v any) error {
	v, err := value.Convert(v, schema.Field{Type: c.typ}, false)
	if err != nil {
		return err
	}
	return c.AppendConverted(v)
}

// AppendConverted adds a value that [value.Convert] has brought to the column's
// type. It fails, leaving the column as it was, for a record that kept extra fields.
func (c *Column) AppendConverted(v any) error {
	switch {
	case v == nil:
		c.AppendNull()
	case c.typ.Kind.IsNested():
		if err := c.appendMembers(v); err != nil {
			c.Truncate(c.rows)
			return err
		}
		c.EndNested()
	case isJSON(c.typ):
		c.AppendBytes(value.AppendJSON(nil, v))
	case c.typ.Kind == schema.String:
		c.AppendString(v.(string))
	case c.typ.Kind == schema.Bytes:
		c.AppendBytes(v.([]byte))
	default:
		c.AppendWords(value.ToWords(c.typ, v))
	}
	return nil
}

func (c *Column) appendMembers(v any) (err error) {
	add := func(child int, member any) {
		if err == nil {
			err = c.Children[child].AppendConverted(member)
		}
	}
	switch v := v.(type) {
	case []any:
		for _, element := range v {
			add(0, element)
		}
	case value.Map:
		for _, entry := range v {
			add(0, entry.Key)
			add(1, entry.Value)
		}
	case value.Record:
		if extra := v.Names[len(c.Children):]; len(extra) > 0 {
			return fmt.Errorf("has %s, which %s lacks: add it, or give --extra drop", value.ListNames(extra), c.typ)
		}
		for i, member := range v.Values {
			add(i, member)
		}
	}
	return err
}
