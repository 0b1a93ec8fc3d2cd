package schema

import "slices"

// Common returns a type of the same family that holds the values of both a and
// b, or false when there is none. A few values may still not fit, such as
// 2^53+1 in a float64 or the year 1500 in nanoseconds, so conversions check each one.
func Common(a, b Type) (Type, bool) {
	if a.Kind > b.Kind {
		a, b = b, a
	}
	switch {
	case a.Kind == Null || a.Equal(b):
		return b, true
	case a.Kind.IsNumber() && b.Kind.IsNumber():
		return commonNumber(a, b)
	case a.Kind == Date && b.Kind == DateTime:
		return b, true
	case a.Kind != b.Kind:
		return Type{}, false
	case a.Kind.HasUnit():
		return Type{Kind: a.Kind, Unit: max(a.Unit, b.Unit)}, true
	case a.Kind.IsNested():
		fields, ok := commonFields(a.Fields, b.Fields, Common)
		return Type{Kind: a.Kind, Fields: fields}, ok
	}
	return Type{}, false
}

// Widen returns the [Common] type of a stored and a new one. Where there is none
// the stored type stands, and within nested types each field is judged alone.
func Widen(stored, incoming Type) Type {
	if stored.Kind == incoming.Kind && stored.Kind.IsNested() {
		fields, _ := commonFields(stored.Fields, incoming.Fields, func(a, b Type) (Type, bool) { return Widen(a, b), true })
		return Type{Kind: stored.Kind, Fields: fields}
	}
	if common, ok := Common(stored, incoming); ok {
		return common
	}
	return stored
}

// commonNumber expects a.Kind <= b.Kind.
func commonNumber(a, b Type) (Type, bool) {
	switch {
	case a.Kind.IsFloat() || b.Kind.IsFloat():
		return Float64.Type(), true
	case b.Kind != Decimal && a.Kind.IsUnsigned() == b.Kind.IsUnsigned():
		return b, true
	case b.Kind < Uint64:
		return max(a.Kind, b.Kind-Uint8+Int16).Type(), true
	}
	scale := max(a.Scale, b.Scale)
	precision := max(wholeDigits(a), wholeDigits(b)) + scale
	return DecimalOf(precision, scale), precision <= MaxPrecision
}

func wholeDigits(t Type) int {
	if t.Kind == Decimal {
		return t.Precision - t.Scale
	}
	return [...]int{3, 5, 10, 19, 3, 5, 10, 20}[t.Kind-Int8]
}

// commonFields unions by exact name, in order of first appearance.
func commonFields(a, b []Field, common func(a, b Type) (Type, bool)) ([]Field, bool) {
	fields := slices.Clone(a)
	at := make(map[string]int, len(a))
	for i, field := range a {
		at[field.Name], fields[i].NotNull = i, false
	}
	for _, field := range b {
		i, ok := at[field.Name]
		if !ok {
			field.NotNull = false
			fields = append(fields, field)
			continue
		}
		if fields[i].Type, ok = common(a[i].Type, field.Type); !ok {
			return nil, false
		}
		fields[i].NotNull = a[i].NotNull && field.NotNull
	}
	return fields, true
}
