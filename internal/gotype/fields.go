package gotype

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
)

// Field is a field of a struct that stands for a column.
type Field struct {
	Tag
	GoName   string
	GoType   reflect.Type
	Index    []int // as reflect.Value.FieldByIndex takes it
	Nullable bool  // by its own type, or because it lies behind an embedded pointer
}

// Fields lists a struct's columns. As in Go, a field hides those of the same
// name that lie deeper in embedded structs.
func Fields(t reflect.Type) ([]Field, error) {
	all, err := embedders{}.flatten(t)
	if err != nil {
		return nil, err
	}
	depth := map[string]int{}
	for _, f := range all {
		depth[f.Name] = min(cmp.Or(depth[f.Name], len(f.Index)), len(f.Index))
	}
	all = slices.DeleteFunc(all, func(f Field) bool { return len(f.Index) > depth[f.Name] })
	for _, f := range all {
		if depth[f.Name] == 0 {
			return nil, fmt.Errorf("two fields name the column %q", f.Name)
		}
		depth[f.Name] = 0
	}
	if len(all) == 0 {
		return nil, errors.New("the struct has no exported fields")
	}
	return all, nil
}

// embedders is the chain of structs that embed the one at hand.
type embedders []reflect.Type

func (outer embedders) flatten(t reflect.Type) ([]Field, error) {
	var all []Field
	for field := range t.Fields() {
		columns, err := append(outer, t).columns(field)
		if err != nil {
			return nil, fmt.Errorf("field %s: %w", field.Name, err)
		}
		for _, f := range columns {
			f.Index = slices.Concat(field.Index, f.Index)
			all = append(all, f)
		}
	}
	return all, nil
}

func (outer embedders) columns(field reflect.StructField) ([]Field, error) {
	text := field.Tag.Get("weft")
	switch held := Indirect(field.Type); {
	case text == "-":
		return nil, nil
	case field.Anonymous && text == "" && ShapeOf(held) == Struct:
		return outer.embedded(field, held)
	case !field.IsExported() && text != "":
		return nil, errors.New("it has a tag but is not exported")
	case !field.IsExported():
		return nil, nil
	}
	tag, err := parseTag(text, field.Name)
	if err == nil && tag.Optional && tag.Default == nil && !CanBeNull(field.Type) {
		err = errors.New("an optional field must be able to hold null: make it a pointer, or give it default=")
	}
	return []Field{{Tag: tag, GoName: field.Name, GoType: field.Type, Nullable: CanBeNull(field.Type)}}, err
}

func (outer embedders) embedded(field reflect.StructField, held reflect.Type) ([]Field, error) {
	if slices.Contains(outer, held) {
		return nil, nil // all its fields are hidden
	}
	fields, err := outer.flatten(held)
	if field.Type == held || len(fields) == 0 {
		return fields, err
	}
	if !field.IsExported() {
		return nil, errors.New("an embedded pointer to an unexported struct cannot be filled: embed it by value")
	}
	for i := range fields {
		fields[i].Nullable = true
	}
	return fields, err
}
