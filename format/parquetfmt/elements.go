package parquetfmt

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	parquet "github.com/parquet-go/parquet-go/format"

	"github.com/weft-data/weft/internal/arrowmeta"
	"github.com/weft-data/weft/internal/columnar"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// elementsOf returns the Parquet schema for s, in depth-first order.
func elementsOf(s schema.Schema) ([]parquet.SchemaElement, error) {
	elements := []parquet.SchemaElement{{Name: "schema", NumChildren: thrift.New(int32(s.Len()))}}
	for _, field := range s.Fields() {
		repetition := parquet.Optional
		if field.NotNull && field.Type.Kind != schema.Null {
			repetition = parquet.Required
		}
		var err error
		if elements, err = appendElements(elements, field.Name, field.Type, repetition); err != nil {
			return nil, fmt.Errorf("column %q: %w; leave the column out with --select, or write Arrow", field.Name, err)
		}
	}
	return elements, nil
}

func appendElements(elements []parquet.SchemaElement, name string, t schema.Type, repetition parquet.FieldRepetitionType) ([]parquet.SchemaElement, error) {
	e := parquet.SchemaElement{Name: name, RepetitionType: thrift.New(repetition)}
	children := thrift.New(int32(len(t.Fields)))
	entries := parquet.SchemaElement{RepetitionType: thrift.New(parquet.Repeated), NumChildren: children}
	names := schema.Names(t.Fields)
	switch {
	case t.Kind == schema.Foreign, t.Kind == schema.Struct && len(t.Fields) == 0:
		return nil, fmt.Errorf("the type %s has no form in Parquet", t)
	case t.Kind == schema.Struct:
		e.NumChildren = children
		elements = append(elements, e)
	case t.Kind == schema.List:
		e.NumChildren, e.ConvertedType, e.LogicalType.Value = thrift.New[int32](1), thrift.New(deprecated.List), &parquet.ListType{}
		entries.Name, names = "list", []string{"element"}
		elements = append(elements, e, entries)
	case t.Kind == schema.Map:
		e.NumChildren, e.ConvertedType, e.LogicalType.Value = thrift.New[int32](1), thrift.New(deprecated.Map), &parquet.MapType{}
		entries.Name, names = "key_value", []string{"key", "value"}
		elements = append(elements, e, entries)
	default:
		annotate(&e, t)
		return append(elements, e), nil
	}
	for i, field := range t.Fields {
		repetition := parquet.Optional
		if t.Kind == schema.Map && i == 0 {
			repetition = parquet.Required
		}
		var err error
		if elements, err = appendElements(elements, names[i], field.Type, repetition); err != nil {
			return nil, err
		}
	}
	return elements, nil
}

// arrowSchemaKey is where Arrow libraries keep what Parquet's types cannot say.
const arrowSchemaKey = "ARROW:schema"

// needsArrow reports whether an Arrow library could take a column for another type by Parquet's alone.
func needsArrow(f schema.Field) bool {
	switch t := f.Type; t.Kind {
	case schema.Null, schema.Decimal, schema.Duration, schema.UUID, schema.JSON, schema.Map, schema.Any, schema.Union, schema.Foreign:
		return true
	default:
		return t.Unit == schema.Second || slices.ContainsFunc(t.Fields, needsArrow)
	}
}

// encodeArrowSchema returns "" for a schema that needs none, or is nested deeper than Arrow IPC allows.
func encodeArrowSchema(s schema.Schema) (string, error) {
	if !slices.ContainsFunc(s.Fields(), needsArrow) || columnar.Depth(s) > columnar.MaxArrowDepth {
		return "", nil
	}
	var message bytes.Buffer
	if err := ipc.NewWriter(&message, ipc.WithSchema(vector.ArrowSchema(s))).Close(); err != nil {
		return "", err
	}
	const endOfStreamBytes = 8
	return base64.StdEncoding.EncodeToString(message.Bytes()[:message.Len()-endOfStreamBytes]), nil
}

// decodeArrowSchema returns no fields for text that it cannot decode: the
// Parquet types then stand, as they do for any reader that knows no Arrow.
func decodeArrowSchema(text string) []schema.Field {
	message, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(text, "="))
	if err != nil {
		return nil
	}
	stored, err := arrowmeta.DecodeSchema(message)
	if err != nil {
		return nil
	}
	s, _ := vector.SchemaOf(stored)
	return s.Fields()
}
