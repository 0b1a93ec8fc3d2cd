package marshal

import (
	"slices"
	"strings"

	"github.com/weft-data/weft/internal/gotype"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/schema"
)

// declareAll returns the types that a reader should parse text into for the members,
// and the paths to look them up by, as batch.Request takes both.
//
// It leaves out what inference serves better: a time.Time takes dates, datetimes and
// timestamps in any unit. A nested struct names only some of the input's fields, so it
// declares those and not the column as a whole.
func declareAll(members []value.Member) (fields []schema.Field, rename func([]string) []string) {
	var partial []string
	for _, m := range members {
		if gotype.IsLooseMap(m.GoType) && !m.Typed {
			m.Type, m.Least = schema.JSON.Type(), schema.JSON.Type()
		}
		if field, ok := declared(m.Field, m.Least); ok {
			fields = append(fields, field)
			if holdsStruct(field.Type) && !m.Typed {
				partial = append(partial, m.Name)
			}
		}
	}
	if partial == nil {
		return slices.Clip(fields), nil
	}
	return fields, func(path []string) []string {
		if len(path) == 1 && slices.Contains(schema.Match(partial, path), 0) {
			return nil
		}
		return path
	}
}

func holdsStruct(t schema.Type) bool {
	return t.Kind == schema.Struct || t.Kind.IsNested() && holdsStruct(t.Elem())
}

func declared(f schema.Field, least schema.Type) (_ schema.Field, ok bool) {
	switch kind := f.Type.Kind; {
	case kind == schema.Map && (holdsStruct(f.Type.Elem()) || !f.Type.Equal(least)):
		f.Type = schema.JSON.Type()
	case !kind.IsNested() && f.Type.Equal(least) || kind == schema.Time || kind == schema.Duration:
	case kind == schema.Decimal:
		f.Type = value.AnyDecimal
	case kind.HasUnit() && f.Format != "":
		if !strings.Contains(f.Format, "%f") {
			f.Type = least
		}
		if f.Zone == "" && kind == schema.Timestamp {
			f.Zone = "UTC"
		}
	case kind.IsNested():
		var inner []schema.Field
		for i := range f.Type.Fields {
			if child, ok := declared(*value.Inherited(&f, i), least.Fields[i].Type); ok {
				inner = append(inner, child)
			}
		}
		ok = len(inner) == len(f.Type.Fields) || kind == schema.Struct && len(inner) > 0
		f.Type.Fields = inner
		return f, ok
	default:
		return f, false
	}
	return f, true
}
