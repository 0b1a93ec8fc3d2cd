package cli

import (
	"context"
	"io"
	"slices"
	"sync/atomic"

	"github.com/spf13/cobra"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/config"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/pipeline"
	"github.com/weft-data/weft/schema"
)

func (a *app) headCommand() *cobra.Command {
	command := &cobra.Command{
		Use:        "head SRC",
		Short:      "Show a table's first rows, with their types",
		SuggestFor: []string{"cat", "show", "view", "preview"},
		Long: `Show a table's first rows, with their types, fitted to the terminal. Of a large
text file only the start is read, so later rows may still change a type.`,
		Example: `  weft head orders.csv
  weft head orders.parquet -n 3 --select id,amount
  weft head sqlite:shop.db --query 'select * from orders order by at desc'`,
		Args: arguments(1, -1, "a source"),
	}
	flags := addFlags(command, a.inspectingFlags()...)
	rows := command.Flags().UintP("rows", "n", 10, "how many rows to show")
	command.RunE = func(command *cobra.Command, args []string) error {
		view := &preview{wanted: int64(min(*rows, 1<<40))}
		job, err := a.inspect(command.Context(), flags, args, view)
		if err != nil {
			return err
		}
		view.infers = a.infersTypes(job)
		if _, err := a.execute(command.Context(), job, view.read); err != nil {
			return err
		}
		shown, err := printGrid(a.stdout, view.columns, a.width)
		if err == nil && !job.Quiet {
			a.explain(view, shown)
		}
		return exitWith(exitFailed, err)
	}
	return command
}

// infersTypes reports whether some of the source is text, whose types depend on the rows read.
func (a *app) infersTypes(job *config.Config) bool {
	return slices.ContainsFunc(job.Source.Get("path").Texts(), func(path string) bool {
		found, err := a.builder.Catalog.Formats.ForReading(job.Source.Get("format").Text, path)
		return found.Text || err != nil && job.Source.Get("type").Text == "file"
	})
}

func (a *app) explain(view *preview, shown int) {
	if hidden := len(view.columns) - shown; hidden > 0 {
		a.say("no room for %s, from %q on: choose with --select, or pipe into less -S", countOf(int64(hidden), "more column"), view.columns[shown].heading[0])
	}
	if view.lateBad != nil {
		a.say("notice: a later row is bad: %s", view.lateBad.Error())
	}
	switch {
	case view.stopped && view.infers:
		a.say("the types are those of the first rows: weft schema reads them all")
	case !view.stopped && view.seen > view.wanted:
		a.say("%s of %s", grouped(view.wanted), countOf(view.seen, "row"))
	}
}

// smallInput is how much text head reads to its end, for types that every row counts towards.
const smallInput = 8 << 20

// preview is the last step and the sink of head. Unlike a limit, it makes do
// with a guessed schema.
type preview struct {
	wanted int64
	infers bool
	size   atomic.Int64 // of the input; 0 when unknown

	// These belong to the current attempt.
	seen    int64
	stopped bool          // before the input's end
	lateBad *batch.BadRow // the first after the rows shown
	types   []schema.Field
	columns []column
}

func (v *preview) read(ctx context.Context, p *pipeline.Pipeline) (pipeline.Report, error) {
	p.AfterWindow = append(p.AfterWindow, v)
	return p.Run(batch.WithProgress(ctx, func(_, total int64) { v.size.Store(total) }))
}

func (v *preview) Push(request batch.Request) batch.Request { return request }

func (v *preview) Bind(_ context.Context, s schema.Schema) (batch.Step, error) {
	v.seen, v.stopped, v.lateBad = 0, false, nil
	return batch.Step{Schema: s, Ordered: true, Apply: v.cut}, nil
}

func (v *preview) cut(_ context.Context, rows batch.Batch) (batch.Batch, error) {
	room := max(0, v.wanted-v.seen)
	if v.seen += rows.NumRows() + int64(len(rows.Rejected)); rows.NumRows() < room {
		rows.Retain()
		return rows, nil
	}
	head := rows.Head(int(room))
	if v.lateBad == nil && len(rows.Rejected) > len(head.Rejected) {
		v.lateBad = new(rows.Rejected[len(head.Rejected)])
	}
	if size := v.size.Load(); !v.infers || size == 0 || size > smallInput {
		v.stopped = true
		return head, io.EOF
	}
	head.Filtered += rows.Count() - head.Count()
	return head, nil
}

func (v *preview) Describe(context.Context, batch.Scope) (batch.Target, error) {
	return batch.Target{Name: "the preview"}, nil
}

func (v *preview) Begin(_ context.Context, s schema.Schema, _ batch.Scope) (batch.Tx, error) {
	v.types, v.columns = s.Fields(), nil
	for _, field := range v.types {
		kind := field.Type.Kind
		v.columns = append(v.columns, column{
			heading: []string{field.Name, field.Type.String()}, right: kind.IsNumber(), uncut: kind.IsNumber() || kind.HasUnit(),
		})
	}
	return v, nil
}

func (v *preview) Write(_ context.Context, _ partition.Key, rows batch.Batch) error {
	for i, field := range v.types {
		values := rows.Column(i)
		format := vector.Text(field.Type, values)
		for row := range values.Len() {
			cell := "∅"
			if field.Type.Kind != schema.Null && values.IsValid(row) {
				cell = string(format(nil, row))
			}
			v.columns[i].cells = append(v.columns[i].cells, cell)
		}
	}
	return nil
}

func (*preview) Commit(context.Context) error { return nil }
func (*preview) Abort(context.Context) error  { return nil }
