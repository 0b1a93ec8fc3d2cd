package route

import (
	"context"
	"fmt"
	"slices"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/schema"
)

// Window returns the processor that stands before a partitioned write. It rejects
// rows that have no period, and filters those outside the window unless that is nil.
func Window(scheme partition.Scheme, window partition.Window) batch.Processor {
	return windowProcessor{scheme, window}
}

type windowProcessor struct {
	scheme partition.Scheme
	window partition.Window
}

func (w windowProcessor) Push(request batch.Request) batch.Request {
	if request.Columns != nil && !slices.Contains(request.Columns, w.scheme.Column) {
		request.Columns = append(slices.Clip(request.Columns), w.scheme.Column)
	}
	if w.window != nil {
		bound := batch.Bound{Column: w.scheme.Column, Op: batch.InWindow, Scheme: w.scheme, Window: w.window}
		request.Bounds = append(slices.Clip(request.Bounds), bound)
	}
	return request
}

func (w windowProcessor) Bind(ctx context.Context, s schema.Schema) (batch.Step, error) {
	if s.Len() == 0 {
		return w.bindToNothing(ctx)
	}
	router, err := NewRouter(w.scheme, s)
	if err != nil || w.scheme.Every == "" && w.window == nil {
		return batch.Step{Schema: s}, err
	}
	if w.scheme.Every == "" {
		if err := checkSpelling(w.window, router.field); err != nil {
			return batch.Step{}, err
		}
	}
	step := windowStep{windowProcessor: w, router: router, inside: w.window.Set()}
	return batch.Step{Schema: s, Apply: step.apply}, nil
}

// bindToNothing gives the partition column to input that has none at all, as an
// empty day in JSON has not.
func (w windowProcessor) bindToNothing(ctx context.Context) (batch.Step, error) {
	one := schema.New(schema.Field{Name: w.scheme.Column, Type: schema.Null.Type()})
	step, err := w.Bind(ctx, one)
	step.Apply = func(_ context.Context, b batch.Batch) (batch.Batch, error) {
		if b.NumRows() > 0 {
			return batch.Batch{}, fmt.Errorf("there is no column %q to partition by; the rows have no columns", w.scheme.Column)
		}
		return b.With(vector.Empty(one)), nil
	}
	return step, err
}

// checkSpelling refuses keys that no value of the column has, such as 007 for a
// number: every row would be filtered, and an empty partition written.
func checkSpelling(window partition.Window, field schema.Field) error {
	if field.Type.Kind == schema.String || field.Type.Kind == schema.Null {
		return nil
	}
	for _, key := range window {
		if key.Null {
			continue
		}
		typed, err := value.Convert(key.Text, schema.Field{Type: field.Type}, true)
		if err != nil && partition.PeriodOf(key) != "" && field.Type.Kind == schema.Date {
			return fmt.Errorf("the window has %q, which is no date: --partition %s:day finds the days of a longer period", key, field.Name)
		}
		if err != nil {
			return fmt.Errorf("the window has %q, and column %q is %s: mend --window, or declare the column with --type", key, field.Name, field.Type)
		}
		if text := value.Text(typed); text != key.Text {
			return fmt.Errorf("the window has %q, which is spelled %q in column %q (%s): mend --window, or declare the column with --type",
				key, text, field.Name, field.Type)
		}
	}
	return nil
}

type windowStep struct {
	windowProcessor
	router *Router
	inside map[partition.Key]bool
}

func (w windowStep) lacksPeriod(key partition.Key) bool { return key.Null && w.scheme.Every != "" }

func (w windowStep) outside(key partition.Key) bool { return w.window != nil && !w.inside[key] }

func (w windowStep) apply(ctx context.Context, b batch.Batch) (batch.Batch, error) {
	groups := w.router.Group(b.RecordBatch)
	if slices.ContainsFunc(groups.Keys, w.lacksPeriod) {
		b = b.Reject(w.faults(b, groups))
		defer b.Release()
		groups = w.router.Group(b.RecordBatch)
	}
	if !slices.ContainsFunc(groups.Keys, w.outside) {
		b.Retain()
		return b, nil
	}
	batch.Notify(ctx, batch.Notice{Topic: "outside-window", Column: w.router.field.Name, Message: fmt.Sprintf(
		"rows whose %q lies outside %s were filtered out; a wider --window takes them in", w.router.field.Name, w.window)})
	mask := make([]bool, b.NumRows())
	for _, run := range groups.Runs {
		if !w.outside(groups.Keys[run.Group]) {
			for row := run.Start; row < run.End; row++ {
				mask[row] = true
			}
		}
	}
	return b.Keep(mask), nil
}

func (w windowStep) faults(b batch.Batch, groups Groups) []batch.Fault {
	field, column := w.router.field, b.Column(w.router.column)
	valid, format := vector.ValidityOf(column), vector.Text(field.Type, column)
	var faults []batch.Fault
	for _, row := range groups.Rows()[slices.Index(groups.Keys, nullKey)] {
		fault := batch.Fault{Row: int(row), Column: field.Name, Value: string(format(nil, int(row)))}
		switch {
		case valid.IsNull(fault.Row):
			fault.Cause = fmt.Sprintf("a null time is in no %s; leave such rows out with --where, or set them aside with --rejects", w.scheme.Every)
		case field.Type.Kind == schema.String:
			fault.Cause = "it is no ISO date or time, so it has no partition; say how times are spelled with --date-format, or declare the column with --type"
		default:
			fault.Cause = "only the years 1 to 9999 have partitions; set such rows aside with --rejects"
		}
		faults = append(faults, fault)
	}
	return faults
}
