package vector

import (
	"bytes"
	"encoding/json"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/weft-data/weft/internal/bytescan"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/schema"
)

// JSON returns a formatter of JSON on one line. Decimals are exact bare numbers;
// NaN and the infinities, bytes and times are strings; a map is an object.
func JSON(t schema.Type, a arrow.Array) Formatter { return jsonCell(t, a).formatter() }

// Object returns the line that spells a row as a JSON object, between two texts.
func Object(before string, fields []schema.Field, columns []arrow.Array, after string) Line {
	line := Line{End: before}
	line.addObject(fields, columns)
	line.End += after
	return line
}

// addObject gives the members of a struct that is never null cells of their own,
// which are spelled a column at a time.
func (l *Line) addObject(fields []schema.Field, columns []arrow.Array) {
	l.End += "{"
	for i, field := range fields {
		if i > 0 {
			l.End += ","
		}
		l.End = string(value.AppendQuoted([]byte(l.End), []byte(field.Name))) + ":"
		if field.Type.Kind == schema.Struct && ValidityOf(columns[i]).bitmap == nil {
			l.addObject(field.Type.Fields, childrenOf(columns[i]))
			continue
		}
		cell := jsonCell(field.Type, columns[i])
		cell.Prefix, l.End = l.End, ""
		l.Cells = append(l.Cells, cell)
	}
	l.End += "}"
}

// RecordJSON returns one row as a JSON object by column name.
func RecordJSON(s schema.Schema, record arrow.RecordBatch, row int) []byte {
	return Object("", s.Fields(), record.Columns(), "").Formatter()(nil, row)
}

func jsonCell(t schema.Type, a arrow.Array) Cell {
	cell := TextCell(t, a)
	switch kind, plain := t.Kind, cell.format; {
	case kind == schema.String:
		texts := TextsOf(a)
		cell = EscapedCell(a, bytescan.Special{'"', '\\'}, func(dst []byte, row int) []byte { return value.AppendQuoted(dst, texts.At(row)) })
		cell.quoted = true
	case isJSON(t):
		texts := TextsOf(a)
		cell.format = func(dst []byte, row int) []byte { return appendCompact(dst, texts.At(row)) }
	case kind == schema.Float32:
		cell.format = floatJSON(Values[float32](a), 32)
	case kind == schema.Float64:
		cell.format = floatJSON(Values[float64](a), 64)
	case kind.HasUnit() || kind == schema.Date || kind == schema.UUID || kind == schema.Bytes:
		cell.quoted = true
		cell.format = func(dst []byte, row int) []byte { return append(plain(append(dst, '"'), row), '"') }
	}
	cell.Null = "null"
	return cell
}

func floatJSON[T float32 | float64](values []T, bits int) Formatter {
	return func(dst []byte, row int) []byte {
		f := float64(values[row])
		if math.Abs(f) <= math.MaxFloat64 {
			return value.AppendFloat(dst, f, bits)
		}
		return append(value.AppendFloat(append(dst, '"'), f, bits), '"')
	}
}

// appendCompact keeps a value on one line. Text that a source merely claimed to
// be JSON becomes a string, so that it can neither be lost nor break the output.
func appendCompact(dst, text []byte) []byte {
	compact := bytes.NewBuffer(dst)
	if json.Compact(compact, text) != nil {
		return value.AppendQuoted(dst, text)
	}
	return compact.Bytes()
}

// compositeFormatter serves the types whose plain text is JSON too.
func compositeFormatter(t schema.Type, a arrow.Array) Formatter {
	switch t.Kind {
	case schema.Struct:
		return Object("", t.Fields, childrenOf(a), "").Formatter()
	case schema.List:
		return sequence('[', OffsetsOf(a), JSON(t.Elem(), childrenOf(a)[0]), ']')
	case schema.Map:
		children := childrenOf(a)
		key, item := keyFormatter(t.Key(), children[0]), JSON(t.Elem(), children[1])
		entry := func(dst []byte, row int) []byte { return item(append(key(dst, row), ':'), row) }
		return sequence('{', OffsetsOf(a), entry, '}')
	}
	return func(dst []byte, row int) []byte { return appendForeign(dst, a, row) }
}

func sequence(opening byte, offsets []int32, element Formatter, closing byte) Formatter {
	return func(dst []byte, row int) []byte {
		dst = append(dst, opening)
		for at := offsets[row]; at < offsets[row+1]; at++ {
			if at > offsets[row] {
				dst = append(dst, ',')
			}
			dst = element(dst, int(at))
		}
		return append(dst, closing)
	}
}

func keyFormatter(t schema.Type, keys arrow.Array) Formatter {
	if t.Kind == schema.String {
		return JSON(t, keys)
	}
	text := Text(t, keys)
	return func(dst []byte, row int) []byte { return value.AppendQuoted(dst, text(nil, row)) }
}

// appendForeign appends a union's chosen member, and otherwise Arrow's own JSON form.
func appendForeign(dst []byte, a arrow.Array, row int) []byte {
	if union, ok := a.(array.Union); ok {
		member := union.ChildID(row)
		if dense, ok := a.(*array.DenseUnion); ok {
			row = int(dense.ValueOffset(row))
		}
		a = union.Field(member)
		t := new(typeMapper).fieldType(union.UnionType().Fields()[member])
		one := array.NewSlice(a, int64(row), int64(row)+1)
		defer one.Release()
		if plain, err := normalize(one, t, ArrowType(t)); err == nil {
			defer plain.Release()
			return JSON(t, plain)(dst, 0)
		}
	}
	text, err := json.Marshal(a.GetOneForMarshal(row))
	if err != nil {
		return value.AppendQuoted(dst, []byte(a.ValueStr(row)))
	}
	return append(dst, text...)
}
