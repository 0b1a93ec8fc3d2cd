package asset

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/schema"
	"github.com/weft-data/weft/table"
)

// unwrap returns the rows of whatever a [Func] may return.
func unwrap(returned any) (batch.Source, error) {
	v := reflect.ValueOf(returned)
	if !v.IsValid() || isNil(v) {
		return batch.FromTable([]map[string]any{}), nil
	}
	if source, ok := returned.(batch.Source); ok {
		return source, nil
	}
	if rows, ok := objects(returned); ok {
		return batch.FromTable(rows), nil
	}
	_, notTable := table.From(returned)
	if notTable == nil || v.Kind() == reflect.Func {
		return batch.FromTable(returned), nil
	}
	if v = reflect.Indirect(v); v.Kind() == reflect.Map && v.Type().Key().Kind() == reflect.String {
		row := map[string]any{}
		for key, element := range v.Seq2() {
			row[key.String()] = element.Interface()
		}
		v = reflect.ValueOf(row)
	}
	one := reflect.Append(reflect.Zero(reflect.SliceOf(v.Type())), v).Interface()
	if _, err := table.From(one); err != nil {
		return nil, fmt.Errorf("the function returned no iterator, struct or map, and %w", notTable)
	}
	return batch.FromTable(one), nil
}

// objects returns the rows of a JSON array of objects that was decoded into an any.
func objects(returned any) (rows []map[string]any, ok bool) {
	elements, ok := returned.([]any)
	rows = make([]map[string]any, len(elements))
	for i := 0; ok && i < len(rows); i++ {
		rows[i], ok = elements[i].(map[string]any)
	}
	return rows, ok
}

// isNil leaves out slices, whose type may tell their columns.
func isNil(v reflect.Value) bool {
	kind := v.Kind()
	return (kind == reflect.Pointer || kind == reflect.Map || kind == reflect.Func) && v.IsNil()
}

// shaped gives a result without columns, such as an empty list of maps, the
// declared ones or else the destination's.
type shaped struct {
	batch.Source
	declared schema.Schema
}

func (s shaped) Open(ctx context.Context, request batch.Request) (batch.Stream, error) {
	stream, err := s.Source.Open(ctx, request)
	if err != nil || stream.Schema().Len() > 0 {
		return stream, err
	}
	defer stream.Close()
	for rows, err := range stream.Batches() {
		if err != nil {
			return nil, err
		}
		if rows.Count() > 0 {
			return nil, errors.New("the function returned rows that have no columns")
		}
	}
	columns := s.declared
	if columns.Len() == 0 {
		columns = schema.New(request.Stored...)
	}
	if columns.Len() == 0 {
		return nil, errors.New("the function returned no rows to tell the columns by: give the asset a Schema")
	}
	return batch.NewStream(columns, func(func(batch.Batch, error) bool) {}, nil), nil
}
