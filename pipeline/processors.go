package pipeline

import (
	"context"
	"errors"
	"strconv"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/document"
	"github.com/weft-data/weft/process"
)

// The processors that a window comes before when they end a pipeline.
const (
	selectType = "select_columns"
	limitType  = "limit"
)

func processors() []Entry[batch.Processor] {
	return []Entry[batch.Processor]{
		conform(),
		processor(selectType, "Keeps some columns, in the given order.", selectColumns,
			document.Option{Name: "columns", List: true, Required: true, Doc: "Names, or paths such as address.city."}),
		processor("rename_columns", "Renames columns all at once, so that swaps work.", renameColumns,
			document.Option{Name: "mapping", Type: document.TextMap, Required: true, Doc: "The new name for each old one."}),
		processor("filter_rows", "Keeps the rows that pass one comparison. Nulls drop out.", filterRows,
			document.Option{Name: "column", Required: true, Doc: "The column to compare."},
			document.Option{Name: "operator", Required: true, Choices: []string{"==", "!=", "<", "<=", ">", ">="}, Doc: "The comparison."},
			document.Option{Name: "value", Required: true, Doc: "The value, read in the column's type."}),
		processor("filter", "Keeps the rows for which a condition is true.", filter,
			document.Option{Name: "where", Required: true, Doc: "The condition, as in amount >= 10 and country in ('DE', 'AT')."}),
		processor("normalize", "Flattens structs and spells names in snake case.", normalize,
			document.Option{Name: "flatten", Doc: "true to flatten every level, or the number of levels."},
			document.Option{Name: "snake_case", Type: document.Bool, Doc: "Spell names in snake case."}),
		processor(limitType, "Stops after some rows.", limit,
			document.Option{Name: "rows", Type: document.Count, Required: true, Doc: "How many rows to keep."}),
	}
}

// processor returns the entry of a processor that needs nothing but its options,
// so that making one is also the check of them.
func processor(typ, doc string, build func(document.Node) (batch.Processor, error), options ...document.Option) Entry[batch.Processor] {
	return Entry[batch.Processor]{
		Type: typ, Doc: doc, Options: options, Check: func(given document.Node) error {
			_, err := build(given)
			return err
		},
		Build: func(_ context.Context, _ *Env, given document.Node) (batch.Processor, error) { return build(given) },
	}
}

func selectColumns(options document.Node) (batch.Processor, error) {
	return process.Select{Columns: options.Get("columns").Texts()}, nil
}

func renameColumns(options document.Node) (batch.Processor, error) {
	mapping := map[string]string{}
	for _, item := range options.Get("mapping").Items {
		if item.Text == "" {
			return nil, document.At("mapping", errors.New("the new name of "+strconv.Quote(item.Key)+" is empty"))
		}
		mapping[item.Key] = item.Text
	}
	return process.Rename{Mapping: mapping}, nil
}

func filterRows(options document.Node) (batch.Processor, error) {
	return process.NewFilterRows(options.Get("column").Text, options.Get("operator").Text, options.Get("value").Text)
}

func filter(options document.Node) (batch.Processor, error) {
	condition, err := process.NewFilter(options.Get("where").Text)
	return condition, document.At("where", err)
}

func normalize(options document.Node) (batch.Processor, error) {
	step := process.Normalize{SnakeCase: options.Get("snake_case").Bool()}
	switch flatten := options.Get("flatten"); {
	case flatten.Bool():
		step.Flatten = process.AllLevels
	case flatten.Int() > 0:
		step.Flatten = flatten.Int()
	case flatten.Kind != document.NullKind && !flatten.IsBool():
		return nil, document.At("flatten", errors.New("expected true, false or a number of levels from 1"))
	}
	return step, nil
}

func limit(options document.Node) (batch.Processor, error) {
	return process.Limit{Rows: int64(options.Get("rows").Int())}, nil
}
