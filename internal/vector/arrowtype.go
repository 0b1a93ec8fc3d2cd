package vector

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weft-data/weft/schema"
)

// Arrow's canonical extension types, which mark a field as json or uuid.
const (
	extensionName     = "ARROW:extension:name"
	extensionMetadata = "ARROW:extension:metadata"
	jsonExtension     = "arrow.json"
	uuidExtension     = "arrow.uuid"
	bool8Extension    = "arrow.bool8"
)

const uuidBytes = 16

// plainTypes holds the Arrow type of each kind that has no parameters.
var plainTypes = [...]arrow.DataType{
	schema.Null:    arrow.Null,
	schema.Bool:    arrow.FixedWidthTypes.Boolean,
	schema.Int8:    arrow.PrimitiveTypes.Int8,
	schema.Int16:   arrow.PrimitiveTypes.Int16,
	schema.Int32:   arrow.PrimitiveTypes.Int32,
	schema.Int64:   arrow.PrimitiveTypes.Int64,
	schema.Uint8:   arrow.PrimitiveTypes.Uint8,
	schema.Uint16:  arrow.PrimitiveTypes.Uint16,
	schema.Uint32:  arrow.PrimitiveTypes.Uint32,
	schema.Uint64:  arrow.PrimitiveTypes.Uint64,
	schema.Float32: arrow.PrimitiveTypes.Float32,
	schema.Float64: arrow.PrimitiveTypes.Float64,
	schema.String:  arrow.BinaryTypes.String,
	schema.Bytes:   arrow.BinaryTypes.Binary,
	schema.Date:    arrow.FixedWidthTypes.Date32,
	schema.UUID:    &arrow.FixedSizeBinaryType{ByteWidth: uuidBytes},
	schema.JSON:    arrow.BinaryTypes.String,
	schema.Any:     arrow.BinaryTypes.String,
	schema.Union:   arrow.BinaryTypes.String,
}

// ArrowType returns the one Arrow type that stands for t. Nested fields are
// always nullable in it, so equal types give equal Arrow types.
func ArrowType(t schema.Type) arrow.DataType {
	unit := arrow.TimeUnit(t.Unit - schema.Second)
	switch t.Kind {
	case schema.Decimal:
		if IsWide(t) {
			return &arrow.Decimal256Type{Precision: int32(t.Precision), Scale: int32(t.Scale)}
		}
		return &arrow.Decimal128Type{Precision: int32(t.Precision), Scale: int32(t.Scale)}
	case schema.Time:
		if isTime32(t) {
			return &arrow.Time32Type{Unit: unit}
		}
		return &arrow.Time64Type{Unit: unit}
	case schema.DateTime:
		return &arrow.TimestampType{Unit: unit}
	case schema.Timestamp:
		return &arrow.TimestampType{Unit: unit, TimeZone: "UTC"}
	case schema.Duration:
		return &arrow.DurationType{Unit: unit}
	case schema.List:
		return arrow.ListOfField(arrowField("item", t.Elem(), true))
	case schema.Map:
		return arrow.MapOfFields(arrowField("key", t.Key(), false), arrowField("value", t.Elem(), true))
	case schema.Struct:
		fields := make([]arrow.Field, len(t.Fields))
		for i, field := range t.Fields {
			fields[i] = arrowField(field.Name, field.Type, true)
		}
		return arrow.StructOf(fields...)
	case schema.Foreign:
		return t.Native.(arrow.DataType)
	}
	return plainTypes[t.Kind]
}

// ArrowSchema returns the Arrow schema of a stream with the given columns.
func ArrowSchema(s schema.Schema) *arrow.Schema {
	fields := make([]arrow.Field, s.Len())
	for i, field := range s.Fields() {
		fields[i] = arrowField(field.Name, field.Type, !field.NotNull)
	}
	return arrow.NewSchema(fields, nil)
}

func arrowField(name string, t schema.Type, nullable bool) arrow.Field {
	field := arrow.Field{Name: name, Type: ArrowType(t), Nullable: nullable}
	keys := []string{extensionName, extensionMetadata}
	switch {
	case isJSON(t):
		field.Metadata = arrow.NewMetadata(keys, []string{jsonExtension, ""})
	case t.Kind == schema.UUID:
		field.Metadata = arrow.NewMetadata(keys, []string{uuidExtension, ""})
	}
	return field
}

// IsFixedWidth reports whether all values of t take the same room.
func IsFixedWidth(t schema.Type) bool {
	return t.Kind != schema.Null && t.Kind <= schema.UUID && !isText(t)
}

// IsWide reports whether t is a decimal of four words rather than two.
func IsWide(t schema.Type) bool { return t.Precision > 38 }

func isTime32(t schema.Type) bool { return t.Kind == schema.Time && t.Unit < schema.Microsecond }

func isJSON(t schema.Type) bool {
	return t.Kind == schema.JSON || t.Kind == schema.Any || t.Kind == schema.Union
}

// isText reports whether values of t are stored as offsets and bytes.
func isText(t schema.Type) bool {
	return t.Kind == schema.String || t.Kind == schema.Bytes || isJSON(t)
}
