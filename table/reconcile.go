package table

import (
	"slices"

	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/schema"
)

// Rules says how far [Table.Reconcile] may go. The zero Rules convert any value
// that fits exactly, such as "12" or 12.0 to an integer, and drop extra columns.
type Rules struct {
	// Strict refuses values of another kind, and extra columns.
	Strict bool
	// DropExtra and KeepExtra decide about extra columns, strict or not.
	DropExtra, KeepExtra bool
}

func (r Rules) forValues() value.Rules {
	return value.Rules{Reconcile: !r.Strict, DropExtra: r.DropExtra, KeepExtra: r.KeepExtra}
}

// Reconcile returns the table with the columns, order and types of a schema. Columns
// match by name, and an absent one gets its default or null. A value that does not
// fit exactly is a [*ValueError]. Dropped columns are listed in [Table.Notices].
func (t Table) Reconcile(to schema.Schema, rules Rules) (Table, error) {
	have, known := t.Schema()
	if !known {
		var err error
		if have, err = t.Infer(); err != nil {
			return Table{}, err
		}
	}
	widened, extra := value.WithExtras(to.Fields(), have.Fields())
	if rules.KeepExtra {
		to = schema.New(widened...)
	} else if len(extra) > 0 {
		t = t.noting("dropped %s, which the schema lacks: KeepExtra keeps them", value.ListNames(extra))
	}
	return derive(t,
		func(own Reconciler) (any, error) { return own.Reconcile(t.data, to, rules) },
		func(rows Rows) (Rows, error) { return rows.reconciled(to, rules.forValues()) })
}

func (r Rows) reconciled(to schema.Schema, rules value.Rules) (Rows, error) {
	result := Rows{Columns: to.Names(), Schema: to, Values: make([][]any, r.Len())}
	if r.Len() == 0 && len(r.Columns) == 0 {
		return result, nil // an empty slice of maps lacks no column
	}
	aligned, err := value.Align(r.Columns, to.Fields(), rules)
	if err != nil {
		return Rows{}, err
	}
	for row, values := range r.Values {
		result.Values[row] = slices.Clone(aligned.Fill)
		for i, from := range aligned.From {
			if from < 0 {
				continue
			}
			if result.Values[row][i], err = rules.Convert(values[from], to.Fields()[i]); err != nil {
				return Rows{}, misfit(row, result.Columns[i], values[from], err)
			}
		}
	}
	return result, nil
}
