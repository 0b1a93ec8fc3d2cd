package batch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/weft-data/weft/internal/marshal"
	"github.com/weft-data/weft/internal/parallel"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
	"github.com/weft-data/weft/table"
)

func init() { table.Register(arrowRepresentation{}) }

const arrowKey = "arrow"

// arrowRepresentation is "arrow": an arrow.RecordBatch or an arrow.Table. What it
// returns has the one Arrow type that stands for each schema type, and lies outside the pool.
type arrowRepresentation struct{}

func (arrowRepresentation) Key() string { return arrowKey }

func (arrowRepresentation) Matches(data any) bool {
	switch data.(type) {
	case arrow.RecordBatch, arrow.Table:
		return true
	}
	return false
}

// arrowSchemaOf believes a column's count of nulls over its field, which Go code
// leaves not nullable unless it thinks to say otherwise.
func arrowSchemaOf(data any) (schema.Schema, []vector.Renamed) {
	declared, renamed := vector.SchemaOf(data.(interface{ Schema() *arrow.Schema }).Schema())
	fields := slices.Clone(declared.Fields())
	for i := range fields {
		fields[i].NotNull = fields[i].NotNull && nullsIn(data, i) == 0
	}
	return schema.New(fields...), renamed
}

func nullsIn(data any, column int) int {
	if whole, ok := data.(arrow.Table); ok {
		return whole.Column(column).NullN()
	}
	return data.(arrow.RecordBatch).Column(column).NullN()
}

func (arrowRepresentation) Schema(data any) (schema.Schema, bool) {
	s, _ := arrowSchemaOf(data)
	return s, true
}

func (arrowRepresentation) Columns(data any) []string {
	s, _ := arrowSchemaOf(data)
	return s.Names()
}

// openArrow yields slices of the data, with no copy unless a type must be normalised.
func (c Converter) openArrow(ctx context.Context, data any) Stream {
	s, renamed := arrowSchemaOf(data)
	for _, r := range renamed {
		Notify(ctx, Notice{Topic: "repeated-name", Column: r.To, Message: r.String()})
	}
	target := vector.ArrowSchema(s)
	return NewStream(s, func(yield func(Batch, error) bool) {
		first := int64(1)
		for part := range arrowSlices(data, int64(cmp.Or(max(c.BatchRows, 0), mostBatchRows))) {
			record, err := vector.Normalize(part, s, target)
			if err != nil {
				yield(Batch{}, err)
				return
			}
			if !lend(Batch{RecordBatch: record, Origin: RowOrigin("", first, s, record)}, yield) {
				return
			}
			first += part.NumRows()
		}
	}, nil)
}

// arrowSlices lends the data in parts of at most the given number of rows.
func arrowSlices(data any, rows int64) func(func(arrow.RecordBatch) bool) {
	return func(yield func(arrow.RecordBatch) bool) {
		if whole, ok := data.(arrow.Table); ok {
			reader := array.NewTableReader(whole, rows)
			defer reader.Release()
			for reader.Next() && yield(reader.RecordBatch()) { //nolint:revive // the condition does the work
			}
			return
		}
		whole := data.(arrow.RecordBatch)
		for start, more := int64(0), true; more && start < whole.NumRows(); start += rows {
			part := whole.NewSlice(start, min(start+rows, whole.NumRows()))
			more = yield(part)
			part.Release()
		}
	}
}

// withRecord lends the data as one normalised record batch.
func withRecord[T any](data any, use func(schema.Schema, arrow.RecordBatch) (T, error)) (result T, err error) {
	s, _ := arrowSchemaOf(data)
	record, ok := data.(arrow.RecordBatch)
	if ok {
		record, err = vector.Normalize(record, s, vector.ArrowSchema(s))
	} else {
		record, err = Collect(context.Background(), FromTable(data))
	}
	if err != nil {
		return result, err
	}
	defer record.Release()
	return use(s, record)
}

// like returns records as one table of the same Go type as data.
func like(data any, s schema.Schema, records ...arrow.RecordBatch) (any, error) {
	record, err := marshal.Unpooled(s, records...)
	if _, isTable := data.(arrow.Table); err != nil || !isTable {
		return record, err
	}
	defer record.Release()
	return array.NewTableFromRecords(record.Schema(), []arrow.RecordBatch{record}), nil
}

func hasGoForms(fields []schema.Field) error {
	for _, field := range fields {
		if field.Type.Kind == schema.Foreign {
			return fmt.Errorf("the column %q has the Arrow type %s, which has no Go form", field.Name, field.Type.Native)
		}
		if err := hasGoForms(field.Type.Fields); err != nil {
			return err
		}
	}
	return nil
}

func (arrowRepresentation) ToRows(data any) (table.Rows, error) {
	return withRecord(data, func(s schema.Schema, record arrow.RecordBatch) (table.Rows, error) {
		return marshal.ToRows(s, record), hasGoForms(s.Fields())
	})
}

func (arrowRepresentation) ToFrame(data any) (*table.Frame, error) {
	const rowsWorthAThread = 1 << 12
	ctx := context.Background()
	stream := Converter{}.openArrow(ctx, data)
	fields := stream.Schema().Fields()
	records, err := retainAll(stream.Batches())
	defer releaseAll(records)
	if err = cmp.Or(hasGoForms(fields), err); err != nil {
		return nil, err
	}
	columns := make([]table.Column, len(fields))
	threads := min(parallel.Threads(ctx), int(data.(interface{ NumRows() int64 }).NumRows()/rowsWorthAThread)+1)
	if err := parallel.Each(threads, len(fields), func(i int) error {
		columns[i] = marshal.ToColumn(fields[i], records, i)
		return nil
	}); err != nil {
		return nil, err
	}
	return table.NewFrame(columns...)
}

func (arrowRepresentation) FromRows(rows table.Rows) (any, error) {
	if rows.Schema.Len() == 0 {
		rows.Schema = rows.Infer()
	}
	return encodeAll(marshal.FromRows(rows, rows.Schema.Fields()))
}

func (arrowRepresentation) FromFrame(frame *table.Frame) (any, error) {
	return encodeAll(marshal.FromFrame(frame))
}

func encodeAll(rows *marshal.Table) (any, error) {
	return collect(rows.Schema(), Converter{}.encode(context.Background(), rows, 0))
}

func (r arrowRepresentation) FromRowsLike(data any, rows table.Rows) (any, error) {
	made, err := r.FromRows(rows)
	if _, isTable := data.(arrow.Table); err != nil || !isTable {
		return made, err
	}
	defer made.(arrow.RecordBatch).Release()
	return withRecord(made, func(s schema.Schema, record arrow.RecordBatch) (any, error) { return like(data, s, record) })
}

func (arrowRepresentation) Infer(data any) (schema.Schema, error) {
	return withRecord(data, func(s schema.Schema, record arrow.RecordBatch) (schema.Schema, error) {
		fields := make([]schema.Field, s.Len())
		for i, field := range s.Fields() {
			fields[i] = schema.Field{Name: field.Name, Type: field.Type, NotNull: record.NumRows() > 0 && record.Column(i).NullN() == 0}
		}
		return schema.New(fields...), nil
	})
}

func conformRecord(record arrow.RecordBatch, from schema.Schema, to []schema.Field, rules value.Rules) (arrow.RecordBatch, []vector.Failure, error) {
	plan, err := vector.NewConform(from.Fields(), to, vector.Rules{Rules: rules})
	if err != nil {
		return nil, nil, err
	}
	conformed, failures := plan.Apply(record)
	return conformed, failures, nil
}

func (arrowRepresentation) Reconcile(data any, to schema.Schema, rules table.Rules) (any, error) {
	return withRecord(data, func(s schema.Schema, record arrow.RecordBatch) (any, error) {
		conformed, failures, err := conformRecord(record, s, to.Fields(),
			value.Rules{Reconcile: !rules.Strict, DropExtra: rules.DropExtra, KeepExtra: rules.KeepExtra})
		if err != nil {
			return nil, err
		}
		defer conformed.Release()
		if len(failures) > 0 {
			first := slices.MinFunc(failures, func(a, b vector.Failure) int { return cmp.Compare(a.Row, b.Row) })
			return nil, &table.ValueError{Row: first.Row + 1, Column: first.Column, Value: first.Value, Cause: errors.New(first.Cause)}
		}
		result, _ := arrowSchemaOf(conformed)
		return like(data, result, conformed)
	})
}

// Concat leaves it to rows when a column's common type fails one of its values.
func (arrowRepresentation) Concat(data []any) (any, error) {
	schemas := make([]schema.Schema, len(data))
	for i, part := range data {
		schemas[i], _ = arrowSchemaOf(part)
	}
	fields := value.UnionFields(schemas)
	var records []arrow.RecordBatch
	defer func() { releaseAll(records) }()
	for _, part := range data {
		failures, err := withRecord(part, func(s schema.Schema, record arrow.RecordBatch) ([]vector.Failure, error) {
			conformed, failures, err := conformRecord(record, s, fields, value.Rules{Reconcile: true})
			if err == nil {
				records = append(records, conformed)
			}
			return failures, err
		})
		if err != nil {
			return nil, err
		}
		if len(failures) > 0 {
			return nil, errors.ErrUnsupported
		}
	}
	return like(data[0], schema.New(fields...), records...)
}
