// Package schemafile reads and writes schemas as YAML or JSON files.
package schemafile

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/weft-data/weft/document"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/schema"
)

// Read returns the schema in a schema file, or a [*document.Error] with every
// mistake in it. The name is only for messages.
func Read(name string, in io.Reader) (schema.Schema, error) {
	root, err := document.ReadYAML(in)
	if mistakes, ok := errors.AsType[*document.Error](err); ok {
		mistakes.File = name
	}
	if err != nil {
		return schema.Schema{}, err
	}
	return FromDocument(name, root)
}

// FromDocument is [Read] for a file that has been parsed.
func FromDocument(name string, root document.Node) (schema.Schema, error) {
	if err := document.NewError(name, Descriptor().Validate(root)...); err != nil {
		return schema.Schema{}, err
	}
	var fields []schema.Field
	for _, column := range root.Get("columns").Items {
		field, err := fieldOf(column)
		if err != nil {
			return schema.Schema{}, err
		}
		fields = append(fields, field)
	}
	return schema.New(fields...), nil
}

// Descriptor describes a schema file.
func Descriptor() document.Descriptor {
	column := document.Descriptor{
		Options: []document.Option{
			{Name: "name", Required: true, Doc: "The column's name."},
			{Name: "type", Required: true, Check: CheckType, Doc: "The type, as in int64, date, decimal(12,2) or list<string>."},
			{Name: "nullable", Type: document.Bool, Doc: "Whether the column may hold nulls. True by default."},
			{Name: "default", Type: document.Any, Doc: "The value of the column when the input lacks it."},
			{Name: "format", Doc: "How text spells the values: a layout such as %d.%m.%Y, currency, percent, epoch_s or epoch_ms."},
			{Name: "tz", Check: checkZone, Doc: "The zone in which times without an offset were taken."},
			{Name: "truncate", Type: document.Bool, Doc: "Cut values that the type or the destination cannot hold."},
			{Name: "description", Doc: "What the column means."},
		},
		Check: func(column document.Node) error {
			_, err := fieldOf(column)
			return err
		},
	}
	return document.Descriptor{
		Options: []document.Option{
			{Name: "columns", Type: document.Mapping, List: true, Required: true, Fields: column, Doc: "The columns, in the output's order."},
		},
		Check: CheckNames,
	}
}

// CheckType is the [document.Option] check for the spelling of a type.
func CheckType(typ document.Node) error {
	_, err := schema.ParseType(typ.Text)
	if err != nil && strings.Count(typ.Text, "(")+strings.Count(typ.Text, "<") > strings.Count(typ.Text, ")")+strings.Count(typ.Text, ">") {
		return fmt.Errorf("%w (between { and }, a type with a comma needs quotes)", err)
	}
	return err
}

// CheckNames is the [document.Descriptor] check for a mapping with "columns".
func CheckNames(root document.Node) error {
	columns := root.Get("columns").Items
	if len(columns) > schema.MaxColumns {
		return document.At("columns", fmt.Errorf("there are more than the limit of %d", schema.MaxColumns))
	}
	var repeats []error
	lines := map[string]int{}
	for _, column := range columns {
		name := column.Get("name").Text
		if line, repeated := lines[name]; repeated {
			repeats = append(repeats, fmt.Errorf("the column %q is declared twice, on lines %d and %d", name, line, column.Line))
		}
		lines[name] = column.Line
	}
	return document.At("columns", errors.Join(repeats...))
}

func checkZone(zone document.Node) error {
	if _, err := time.LoadLocation(zone.Text); err != nil {
		return fmt.Errorf("%w: give a name such as Europe/Berlin", err)
	}
	return nil
}

func fieldOf(column document.Node) (schema.Field, error) {
	typ, err := schema.ParseType(column.Get("type").Text)
	if err != nil {
		return schema.Field{}, err
	}
	field := schema.Field{
		Name:        column.Get("name").Text,
		Type:        typ,
		NotNull:     column.Has("nullable") && !column.Get("nullable").Bool(),
		Format:      column.Get("format").Text,
		Zone:        column.Get("tz").Text,
		Truncate:    column.Get("truncate").Bool(),
		Description: column.Get("description").Text,
	}
	if field.Format != "" {
		if _, err := value.NewParser(field, value.ParseRules{}); err != nil {
			return field, document.At("format", err)
		}
	}
	field.Default, err = defaultOf(column.Get("default"), field)
	return field, document.At("default", err)
}

// defaultOf reads a default from its spelling, so that 010 stays 010 in a text column.
func defaultOf(given document.Node, field schema.Field) (any, error) {
	if given.Kind == document.NullKind {
		return nil, nil
	}
	var typed any = given.Text
	if !given.IsScalar() || field.Type.Kind == schema.JSON {
		text, err := given.MarshalJSON()
		if err != nil {
			return nil, err
		}
		typed = value.JSON(text)
	}
	// The default may be spelled as the input's values are, or in the plain way.
	if converted, err := value.Convert(typed, field, true); err == nil {
		return converted, nil
	}
	field.Format = ""
	return value.Convert(typed, field, true)
}
