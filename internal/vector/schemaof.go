package vector

import (
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weft-data/weft/schema"
)

// Renamed records that a repeated column or struct field got a new name.
type Renamed struct{ From, To string }

func (r Renamed) String() string {
	return fmt.Sprintf("the name %q is repeated, so a later one is read as %q; --rename gives it another", r.From, r.To)
}

// SchemaOf returns the schema that holds the values of any Arrow schema without
// loss. Repeated names are made unique at every depth; the caller announces them.
func SchemaOf(s *arrow.Schema) (schema.Schema, []Renamed) {
	var m typeMapper
	fields := m.fields(s.Fields())
	return schema.New(fields...), m.renamed
}

// UniqueNames gives each repeat of a name the first of the suffixes _2, _3, ...
// that displaces no other name.
func UniqueNames(names []string) []string {
	first := make(map[string]int, len(names))
	for i, name := range slices.Backward(names) {
		first[name] = i
	}
	unique := slices.Clone(names)
	suffixes := map[string]int{}
	for i, name := range names {
		for taken := first[name] != i; taken; _, taken = first[unique[i]] {
			suffixes[name]++
			unique[i] = fmt.Sprint(name, "_", suffixes[name]+1)
		}
		first[unique[i]] = i
	}
	return unique
}

type typeMapper struct{ renamed []Renamed }

func (m *typeMapper) fields(from []arrow.Field) []schema.Field {
	fields := make([]schema.Field, len(from))
	for i, field := range from {
		// An encoded or null column has nulls that its field does not admit to.
		id := field.Type.ID()
		notNull := !field.Nullable && id != arrow.NULL && id != arrow.DICTIONARY && id != arrow.RUN_END_ENCODED
		fields[i] = schema.Field{Name: field.Name, Type: m.fieldType(field), NotNull: notNull}
	}
	for i, name := range UniqueNames(schema.Names(fields)) {
		if name != fields[i].Name {
			m.renamed = append(m.renamed, Renamed{fields[i].Name, name})
			fields[i].Name = name
		}
	}
	return fields
}

func (m *typeMapper) fieldType(field arrow.Field) schema.Type {
	extension, _ := field.Metadata.GetValue(extensionName)
	storage := field.Type
	wrapper, wrapped := storage.(arrow.ExtensionType)
	if wrapped {
		extension, storage = wrapper.ExtensionName(), wrapper.StorageType()
	}
	t := m.storageType(storage)
	switch {
	case extension == jsonExtension && t.Kind == schema.String:
		return schema.JSON.Type()
	case extension == uuidExtension && arrow.TypeEqual(storage, plainTypes[schema.UUID]):
		return schema.UUID.Type()
	case extension == bool8Extension && t.Kind == schema.Int8:
		return schema.Bool.Type()
	case wrapped:
		return foreign(wrapper)
	}
	return t
}

var plainKinds = map[arrow.Type]schema.Kind{
	arrow.NULL: schema.Null, arrow.BOOL: schema.Bool,
	arrow.INT8: schema.Int8, arrow.INT16: schema.Int16, arrow.INT32: schema.Int32, arrow.INT64: schema.Int64,
	arrow.UINT8: schema.Uint8, arrow.UINT16: schema.Uint16, arrow.UINT32: schema.Uint32, arrow.UINT64: schema.Uint64,
	arrow.FLOAT16: schema.Float32, arrow.FLOAT32: schema.Float32, arrow.FLOAT64: schema.Float64,
	arrow.STRING: schema.String, arrow.LARGE_STRING: schema.String, arrow.STRING_VIEW: schema.String,
	arrow.BINARY: schema.Bytes, arrow.LARGE_BINARY: schema.Bytes, arrow.BINARY_VIEW: schema.Bytes,
	arrow.FIXED_SIZE_BINARY: schema.Bytes, arrow.DATE32: schema.Date, arrow.DATE64: schema.Date,
}

func (m *typeMapper) storageType(from arrow.DataType) schema.Type {
	if kind, ok := plainKinds[from.ID()]; ok {
		return kind.Type()
	}
	switch from := from.(type) {
	case arrow.DecimalType:
		precision, scale := int(from.GetPrecision()), int(from.GetScale())
		if digits := max(precision, scale, precision-scale); precision > 0 && digits <= schema.MaxPrecision {
			return schema.DecimalOf(digits, max(scale, 0))
		}
	case arrow.TemporalWithUnit:
		return schema.Type{Kind: timeKind(from), Unit: schema.Second + schema.Unit(from.TimeUnit())}
	case *arrow.DictionaryType:
		return m.fieldType(arrow.Field{Type: from.ValueType})
	case *arrow.RunEndEncodedType:
		return m.fieldType(arrow.Field{Type: from.Encoded()})
	case *arrow.MapType:
		return schema.MapOf(m.fieldType(from.KeyField()), m.fieldType(from.ItemField()))
	case arrow.ListLikeType:
		return schema.ListOf(m.fieldType(from.ElemField()))
	case *arrow.StructType:
		return schema.StructOf(m.fields(from.Fields())...)
	}
	return foreign(from)
}

func timeKind(t arrow.TemporalWithUnit) schema.Kind {
	stamp, isStamp := t.(*arrow.TimestampType)
	switch {
	case isStamp && stamp.TimeZone == "":
		return schema.DateTime
	case isStamp:
		return schema.Timestamp
	case t.ID() == arrow.DURATION:
		return schema.Duration
	}
	return schema.Time
}

func foreign(t arrow.DataType) schema.Type { return schema.Type{Kind: schema.Foreign, Native: t} }
