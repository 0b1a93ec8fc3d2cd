package dataset

import (
	"context"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/schema"
)

// pathColumns returns the step that adds the columns which are in the files'
// paths and not in the files.
func (w *walker) pathColumns(found []node, inFiles schema.Schema, request batch.Request) (batch.Step, error) {
	names := w.levelNames(found, inFiles)
	if len(names) == 0 {
		return batch.Step{}, nil
	}
	fields := make([]schema.Field, len(names))
	for i, declared := range request.Declarations(nil, names) {
		fields[i] = w.levelField(names[i], declared)
	}
	values := make(map[string][]any, len(found))
	for _, file := range found {
		values[file.Name] = make([]any, len(names))
		for _, l := range file.levels {
			if at := slices.Index(names, l.column); at >= 0 {
				var err error
				if values[file.Name][at], err = levelValue(l.key, fields[at]); err != nil {
					return batch.Step{}, fmt.Errorf("%s, column %q, value %q: %w", file.Name, l.column, l.key, err)
				}
			}
		}
	}
	overruled := inFiles.Index(w.manifest.scheme.Column)
	if !slices.Contains(names, w.manifest.scheme.Column) {
		overruled = -1
	}
	all := schema.New(append(without(inFiles.Fields(), overruled), fields...)...)
	target := vector.ArrowSchema(all)
	return batch.Step{Schema: all, Apply: func(_ context.Context, b batch.Batch) (batch.Batch, error) {
		ofFile := make([]any, len(fields))
		if b.NumRows() > 0 {
			if b.Origin == nil || values[b.Origin.Position(0).Source] == nil {
				return b, fmt.Errorf("cannot read the partitions of %s: the format does not say which file a row is from", w.dir)
			}
			ofFile = values[b.Origin.Position(0).Source]
		}
		columns, firstRow := without(b.Columns(), overruled), make([]int32, b.NumRows())
		for i, field := range fields {
			one := vector.Constant(field.Type, ofFile[i])
			columns = append(columns, vector.TakeArray(one, firstRow))
			defer columns[len(columns)-1].Release()
			one.Release()
		}
		return b.With(array.NewRecordBatch(target, columns, b.NumRows())), nil
	}}, nil
}

// without returns a copy of a list that lacks the item at a position, if there is one.
func without[T any](list []T, at int) []T {
	if at < 0 {
		return slices.Clone(list)
	}
	return slices.Concat(list[:at], list[at+1:])
}

// levelNames lists the columns to take from the paths. A column in another tool's
// files has the better type. Weft's own is only in some, from when it was the only one.
func (w *walker) levelNames(found []node, inFiles schema.Schema) (names []string) {
	for _, file := range found {
		for _, l := range file.levels {
			fromPath := inFiles.Index(l.column) < 0
			if l.column == levelName(w.manifest.scheme) {
				fromPath = w.manifest.scheme.Every == ""
			}
			if fromPath && !slices.Contains(names, l.column) {
				names = append(names, l.column)
			}
		}
	}
	return names
}

// levelField takes a column's type from the manifest or the user, and otherwise
// infers it as for text, so that 007 stays 007.
func (w *walker) levelField(name string, declared *batch.Declaration) schema.Field {
	if at := w.manifest.columns.Index(name); at >= 0 {
		return w.manifest.columns.Fields()[at]
	}
	if declared != nil && !declared.Stored {
		return schema.Field{Name: name, Type: declared.Type, Format: declared.Format, Zone: declared.Zone}
	}
	text := schema.Field{Name: name, Type: schema.String.Type()}
	var evidence value.Evidence
	for _, key := range w.seen[name] {
		if key.Text != "" {
			evidence.AddCell([]byte(key.Text), &value.Locale{Mark: '.'})
		}
	}
	field := schema.Field{Name: name, Type: evidence.Reading().Type()}
	misfits := func(key partition.Key) bool {
		_, err := levelValue(key, field)
		return err != nil
	}
	if declared != nil || slices.ContainsFunc(w.seen[name], misfits) {
		return text // which the destination's own type is parsed from
	}
	return field
}

func levelValue(key partition.Key, field schema.Field) (any, error) {
	isText := field.Type.Kind == schema.String || field.Type.Kind == schema.Bytes
	if key.Null || !isText && (key.Text == "" || key.Text == "NULL") { // as older DuckDB spells it
		return nil, nil
	}
	return value.Convert(key.Text, field, true)
}
