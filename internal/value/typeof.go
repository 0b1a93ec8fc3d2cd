package value

import (
	"iter"
	"math/bits"
	"slices"

	"github.com/weft-data/weft/schema"
)

// maxRecordNames is where records stop being structs and count as maps in use.
const maxRecordNames = 1000

// Detect returns the type that holds all the values exactly and is no narrower
// than least. Values of kinds that share no type are any. It may range over the
// values more than once.
func Detect(values iter.Seq[any], least schema.Type) schema.Field {
	s := surveyOf(values)
	field := schema.Field{Type: s.common(least), NotNull: s.kinds != 0 && !s.has(schema.Null)}
	if field.Type.Kind == schema.String && !s.has(schema.String) && least.Kind != schema.String {
		field.Remark = timesAsText
	}
	return field
}

const timesAsText = "nanoseconds beside a year that they cannot reach"

// HasTimesAsText reports whether [Detect] found no unit for the times in a field, at any depth.
func HasTimesAsText(field schema.Field) bool {
	return field.Remark == timesAsText || slices.ContainsFunc(field.Type.Fields, HasTimesAsText)
}

// Retype returns a field with the type that [Detect] finds.
func Retype(field schema.Field, values iter.Seq[any], least schema.Type) schema.Field {
	detected := Detect(values, least)
	field.Type, field.Remark = detected.Type, detected.Remark
	return field
}

// DetectExact is like [Detect], but gives the union of the values' own types.
func DetectExact(values iter.Seq[any]) schema.Field {
	s := surveyOf(values)
	field := schema.Field{NotNull: s.kinds != 0 && !s.has(schema.Null)}
	var members []schema.Type
	for kind := range s.each {
		members = append(members, Detect(s.only(kind), schema.Null.Type()).Type)
	}
	if field.Type = schema.UnionOf(members...); len(members) < 2 {
		field.Type = append(members, schema.Null.Type())[0]
	}
	return field
}

// survey is what one pass tells about a column's values.
type survey struct {
	values iter.Seq[any]
	kinds  uint32 // a bit for each
}

func surveyOf(values iter.Seq[any]) survey {
	s := survey{values: values}
	for v := range values {
		s.kinds |= 1 << KindOf(v)
	}
	return s
}

func (s survey) has(kind schema.Kind) bool { return s.kinds&(1<<kind) != 0 }

// each yields the kinds other than null.
func (s survey) each(yield func(schema.Kind) bool) {
	for rest := s.kinds &^ 1; rest != 0 && yield(schema.Kind(bits.TrailingZeros32(rest))); {
		rest &= rest - 1
	}
}

func (s survey) only(kind schema.Kind) iter.Seq[any] {
	return func(yield func(any) bool) {
		for v := range s.values {
			if KindOf(v) == kind && !yield(v) {
				return
			}
		}
	}
}

// Fit reports whether a type holds all the values exactly.
func Fit(values iter.Seq[any], t schema.Type) bool {
	to := schema.Field{Type: t}
	for v := range values {
		if _, err := (converter{Rules: Rules{Reconcile: true}}).convert(v, &to); err != nil {
			return false
		}
	}
	return true
}

func (s survey) common(least schema.Type) schema.Type {
	if isDynamic(least.Kind) || s.kinds&^1 == 0 {
		return least
	}
	s.kinds |= 1 << least.Kind
	kinds := slices.Collect(s.each)
	first, last := kinds[0], kinds[len(kinds)-1]
	switch {
	case first.IsNumber() && last.IsNumber():
		return s.number(kinds, least)
	case first == schema.Date && last == schema.DateTime && len(kinds) == 2, first == last && first.HasUnit():
		return s.time(last, least.Unit)
	case first == schema.Map && last == schema.Struct && least.Kind == schema.Map:
		return least
	case first != last || first == schema.Foreign:
		return schema.Any.Type()
	case first == schema.Struct:
		return s.record(least)
	case first.IsNested():
		return s.container(first, least)
	}
	return first.Type()
}

func (s survey) number(kinds []schema.Kind, least schema.Type) schema.Type {
	if !s.has(schema.Decimal) {
		common := kinds[0].Type()
		for _, kind := range kinds[1:] {
			common, _ = schema.Common(common, kind.Type())
		}
		if len(kinds) == 1 || !common.Kind.IsFloat() || Fit(s.values, common) {
			return common
		}
	}
	whole, scale := 0, least.Scale
	for v := range s.values {
		if v == nil {
			continue
		}
		d, err := decimalOf(v)
		if err != nil {
			return schema.Any.Type()
		}
		before, after := d.shape()
		whole, scale = max(whole, before), max(scale, after)
	}
	for _, precision := range [...]int{38, schema.MaxPrecision} {
		if whole+scale <= precision {
			return schema.DecimalOf(precision, scale)
		}
	}
	return schema.Any.Type()
}

// time falls back to text when nanoseconds stand beside a year that they cannot reach.
func (s survey) time(kind schema.Kind, least schema.Unit) schema.Type {
	for unit := least; unit <= schema.Nanosecond; unit++ {
		if t := (schema.Type{Kind: kind, Unit: unit}); Fit(s.values, t) {
			return t
		}
	}
	return schema.String.Type()
}

func (s survey) container(kind schema.Kind, least schema.Type) schema.Type {
	var keys, elements []any
	for v := range s.values {
		list, _ := v.([]any)
		entries, _ := v.(Map)
		elements = append(elements, list...)
		for _, entry := range entries {
			keys, elements = append(keys, entry.Key), append(elements, entry.Value)
		}
	}
	var key, element schema.Type
	if least.Kind == kind {
		key, element = least.Key(), least.Elem()
	}
	t := schema.ListOf(element)
	if kind == schema.Map {
		t = schema.MapOf(key, element)
		if t.Fields[0] = Retype(t.Fields[0], slices.Values(keys), key); t.Key().Kind == schema.Null {
			t.Fields[0].Type = schema.String.Type()
		}
	}
	last := &t.Fields[len(t.Fields)-1]
	*last = Retype(*last, slices.Values(elements), element)
	return t
}

func (s survey) record(least schema.Type) schema.Type {
	var union Unioner
	union.Add(schema.Names(least.Fields))
	columns := make([][]any, len(least.Fields))
	for v := range s.values {
		record, _ := v.(Record)
		for i, name := range record.Names {
			at := union.Place(name, i)
			if at == len(columns) {
				if columns = append(columns, nil); at >= maxRecordNames {
					return schema.Any.Type()
				}
			}
			columns[at] = append(columns[at], record.Values[i])
		}
	}
	if len(columns) == 0 {
		return schema.Any.Type()
	}
	fields := make([]schema.Field, len(columns))
	copy(fields, least.Fields)
	for i, column := range columns {
		fields[i] = Retype(fields[i], slices.Values(column), fields[i].Type)
		fields[i].Name = union.Names[i]
	}
	return schema.StructOf(fields...)
}
