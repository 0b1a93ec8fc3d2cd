package parquetfmt

import (
	"fmt"
	"math"
	"time"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	parquet "github.com/parquet-go/parquet-go/format"

	"github.com/weft-data/weft/schema"
)

const (
	uuidBytes    = 16
	float16Bytes = 2
	int96Bytes   = 12
)

// annotate gives a leaf's element the physical and logical type that hold t.
func annotate(e *parquet.SchemaElement, t schema.Type) {
	physical, logical := storageOf(t)
	e.Type, e.LogicalType.Value = thrift.New(physical), logical
	if converted, ok := convertedType(logical); ok {
		e.ConvertedType.Set(converted)
	}
	switch t.Kind {
	case schema.UUID:
		e.TypeLength.Set(uuidBytes)
	case schema.Decimal:
		e.ConvertedType.Set(deprecated.Decimal)
		e.Precision.Set(int32(t.Precision))
		e.Scale.Set(int32(t.Scale))
		if physical == parquet.FixedLenByteArray {
			e.TypeLength.Set(int32(math.Ceil((float64(t.Precision)*math.Log2(10) + 1) / 8)))
		}
	}
}

func storageOf(t schema.Type) (parquet.Type, parquet.LogicalTypeValue) {
	switch t.Kind {
	case schema.Null:
		return parquet.Int32, &parquet.NullType{}
	case schema.Bool:
		return parquet.Boolean, nil
	case schema.Int32:
		return parquet.Int32, nil
	case schema.Int64, schema.Duration:
		return parquet.Int64, nil
	case schema.Int8, schema.Int16, schema.Uint8, schema.Uint16, schema.Uint32:
		return parquet.Int32, &parquet.IntType{BitWidth: int8(t.Kind.Bits()), IsSigned: !t.Kind.IsUnsigned()}
	case schema.Uint64:
		return parquet.Int64, &parquet.IntType{BitWidth: 64}
	case schema.Float32:
		return parquet.Float, nil
	case schema.Float64:
		return parquet.Double, nil
	case schema.Decimal:
		return decimalStorage(t.Precision), &parquet.DecimalType{Precision: int32(t.Precision), Scale: int32(t.Scale)}
	case schema.String:
		return parquet.ByteArray, &parquet.StringType{}
	case schema.Bytes:
		return parquet.ByteArray, nil
	case schema.Date:
		return parquet.Int32, &parquet.DateType{}
	case schema.Time:
		if t.Unit < schema.Microsecond {
			return parquet.Int32, &parquet.TimeType{Unit: storedUnit(t.Unit)}
		}
		return parquet.Int64, &parquet.TimeType{Unit: storedUnit(t.Unit)}
	case schema.DateTime, schema.Timestamp:
		return parquet.Int64, &parquet.TimestampType{Unit: storedUnit(t.Unit), IsAdjustedToUTC: t.Kind == schema.Timestamp}
	case schema.UUID:
		return parquet.FixedLenByteArray, &parquet.UUIDType{}
	}
	return parquet.ByteArray, &parquet.JsonType{}
}

func decimalStorage(precision int) parquet.Type {
	switch {
	case precision <= 9:
		return parquet.Int32
	case precision <= 18:
		return parquet.Int64
	}
	return parquet.FixedLenByteArray
}

// storedUnit returns milliseconds for seconds, which Parquet lacks.
func storedUnit(u schema.Unit) parquet.TimeUnit {
	switch u {
	case schema.Nanosecond:
		return parquet.TimeUnit{Value: &parquet.NanoSeconds{}}
	case schema.Microsecond:
		return parquet.TimeUnit{Value: &parquet.MicroSeconds{}}
	}
	return parquet.TimeUnit{Value: &parquet.MilliSeconds{}}
}

// legacyTypes says what each of the older annotations of a leaf stands for.
var legacyTypes = map[deprecated.ConvertedType]parquet.LogicalTypeValue{
	deprecated.UTF8:            &parquet.StringType{},
	deprecated.Enum:            &parquet.EnumType{},
	deprecated.Json:            &parquet.JsonType{},
	deprecated.Date:            &parquet.DateType{},
	deprecated.TimeMillis:      &parquet.TimeType{IsAdjustedToUTC: true, Unit: storedUnit(schema.Millisecond)},
	deprecated.TimeMicros:      &parquet.TimeType{IsAdjustedToUTC: true, Unit: storedUnit(schema.Microsecond)},
	deprecated.TimestampMillis: &parquet.TimestampType{IsAdjustedToUTC: true, Unit: storedUnit(schema.Millisecond)},
	deprecated.TimestampMicros: &parquet.TimestampType{IsAdjustedToUTC: true, Unit: storedUnit(schema.Microsecond)},
	deprecated.Int8:            &parquet.IntType{BitWidth: 8, IsSigned: true},
	deprecated.Int16:           &parquet.IntType{BitWidth: 16, IsSigned: true},
	deprecated.Uint8:           &parquet.IntType{BitWidth: 8},
	deprecated.Uint16:          &parquet.IntType{BitWidth: 16},
	deprecated.Uint32:          &parquet.IntType{BitWidth: 32},
	deprecated.Uint64:          &parquet.IntType{BitWidth: 64},
}

func convertedType(logical parquet.LogicalTypeValue) (deprecated.ConvertedType, bool) {
	if logical == nil {
		return 0, false
	}
	name := logical.String()
	for converted, meaning := range legacyTypes {
		if meaning.FieldID() == logical.FieldID() && meaning.String() == name {
			return converted, true
		}
	}
	return 0, false
}

func logicalType(e *parquet.SchemaElement) parquet.LogicalTypeValue {
	switch {
	case e.LogicalType.Value != nil || !e.ConvertedType.Valid:
		return e.LogicalType.Value
	case e.ConvertedType.V == deprecated.Decimal:
		return &parquet.DecimalType{Precision: e.Precision.V, Scale: e.Scale.V}
	case e.ConvertedType.V == deprecated.List:
		return &parquet.ListType{}
	case e.ConvertedType.V == deprecated.Map || e.ConvertedType.V == deprecated.MapKeyValue:
		return &parquet.MapType{}
	}
	return legacyTypes[e.ConvertedType.V]
}

// physicalTypes holds the type and the decoded width of each unannotated leaf.
var physicalTypes = map[parquet.Type]struct {
	kind  schema.Kind
	width int
}{
	parquet.Boolean:           {schema.Bool, 1},
	parquet.Int32:             {schema.Int32, 4},
	parquet.Int64:             {schema.Int64, 8},
	parquet.Int96:             {schema.DateTime, int96Bytes},
	parquet.Float:             {schema.Float32, 4},
	parquet.Double:            {schema.Float64, 8},
	parquet.ByteArray:         {schema.Bytes, 0},
	parquet.FixedLenByteArray: {schema.Bytes, 0},
}

// leafType returns the type of a leaf and the width of its values, which is 0
// where it varies. An annotation that Weft has no type for leaves the physical one.
func leafType(e *parquet.SchemaElement) (t schema.Type, width int, err error) {
	physical, known := physicalTypes[e.Type.V]
	t, width = physical.kind.Type(), physical.width
	if e.Type.V == parquet.FixedLenByteArray {
		width = int(e.TypeLength.V)
		known = width > 0
	}
	if !known {
		return t, 0, damaged("the column %q has no valid physical type", e.Name)
	}
	logical := logicalType(e)
	annotated, fits := annotatedType(logical, e.Type.V, width)
	if !fits {
		return t, 0, fmt.Errorf("the column %q has the type %s on %s, which cannot be read", e.Name, logical, e.Type.V)
	}
	if annotated != nil {
		t = *annotated
	}
	return t, width, nil
}

func annotatedType(logical parquet.LogicalTypeValue, physical parquet.Type, width int) (annotated *schema.Type, fits bool) {
	var t schema.Type
	switch logical := logical.(type) {
	case *parquet.NullType:
		return &t, true
	case *parquet.Float16Type:
		return new(schema.Float32.Type()), physical == parquet.FixedLenByteArray && width == float16Bytes
	case *parquet.UUIDType:
		return new(schema.UUID.Type()), physical == parquet.FixedLenByteArray && width == uuidBytes
	case *parquet.DecimalType:
		t = schema.DecimalOf(int(logical.Precision), int(logical.Scale))
		integer := physical == parquet.Int32 || physical == parquet.Int64 || physicalTypes[physical].kind == schema.Bytes
		return &t, integer && 0 <= t.Scale && max(t.Scale, 1) <= t.Precision && t.Precision <= schema.MaxPrecision
	case *parquet.StringType, *parquet.EnumType:
		t.Kind = schema.String
	case *parquet.JsonType:
		t.Kind = schema.JSON
	case *parquet.DateType:
		t.Kind = schema.Date
	case *parquet.IntType:
		t.Kind = integerKind(logical)
	case *parquet.TimeType:
		t = timeType(schema.Time, logical.Unit)
	case *parquet.TimestampType:
		if t = timeType(schema.DateTime, logical.Unit); logical.IsAdjustedToUTC && t.Kind != schema.Null {
			t.Kind = schema.Timestamp
		}
	default:
		return nil, true
	}
	expected, _ := storageOf(t)
	return &t, t.Kind != schema.Null && physical == expected
}

// integerKind returns Null for a width that no integer has.
func integerKind(t *parquet.IntType) schema.Kind {
	for kind := schema.Int8; kind <= schema.Uint64; kind++ {
		if kind.Bits() == int(t.BitWidth) && kind.IsUnsigned() != t.IsSigned {
			return kind
		}
	}
	return schema.Null
}

// timeType returns Null for a unit that it does not know.
func timeType(kind schema.Kind, unit parquet.TimeUnit) schema.Type {
	for u := schema.Millisecond; u <= schema.Nanosecond && unit.Value != nil; u++ {
		if unit.Value.Duration() == time.Second/time.Duration(u.PerSecond()) {
			return schema.Type{Kind: kind, Unit: u}
		}
	}
	return schema.Null.Type()
}
