package partition

import (
	"time"

	"github.com/weft-data/weft/schema"
	"github.com/weft-data/weft/table"
)

// Slice returns the partition's rows of any registered kind of table, in the
// table's own Go type.
func (p Partition) Slice(data any) (any, error) {
	t, err := table.From(data)
	if err != nil {
		return nil, err
	}
	var want any
	if !p.Key.Null {
		want = p.Key.Text
	}
	t, err = t.FilterEq(p.Column, want)
	return t.Data(), err
}

// Slice returns the period's rows of any registered kind of table, in the
// table's own Go type. Rows whose time is null are in no period.
func (p TimePartition) Slice(data any) (any, error) {
	t, err := table.From(data)
	if err != nil {
		return nil, err
	}
	// The instants bound dates and datetimes too, by what their clocks show,
	// unless those skip midnight.
	bounds := p.Instants
	if !shows(bounds.Start, p.Wall.Start) || !shows(bounds.End, p.Wall.End) {
		columns, err := t.Infer()
		if err != nil {
			return nil, err
		}
		if at := columns.Index(p.Column); at >= 0 {
			if kind := columns.Fields()[at].Type.Kind; kind == schema.Date || kind == schema.DateTime {
				bounds = p.Wall
			}
		}
	}
	t, err = t.FilterRange(p.Column, bounds.Start, bounds.End)
	return t.Data(), err
}

func shows(instant, wall time.Time) bool {
	return instant.Format(time.DateTime) == wall.Format(time.DateTime)
}

// Piece is one partition of a table in memory.
type Piece struct {
	Key  Key
	Data any // of the table's own Go type
}

// Slice cuts any registered kind of table into one piece for each partition of a
// window, also for those without rows.
func Slice(data any, scheme Scheme, window Window) ([]Piece, error) {
	pieces := make([]Piece, len(window))
	for i, key := range window {
		slice := Partition{Column: scheme.Column, Key: key}.Slice
		if scheme.Every != "" {
			period, err := scheme.Period(key)
			if err != nil {
				return nil, err
			}
			slice = period.Slice
		}
		part, err := slice(data)
		if err != nil {
			return nil, err
		}
		pieces[i] = Piece{Key: key, Data: part}
	}
	return pieces, nil
}
