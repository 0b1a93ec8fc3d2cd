package marshal

import (
	"fmt"
	"reflect"
	"sync"
	"sync/atomic"

	"github.com/weft-data/weft/internal/gotype"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/schema"
)

// Row is what a Go type of row asks of a table. Its fields must not be changed.
type Row struct {
	// Members and Names are nil for map[string]any and table.Record, which take all columns.
	Members []value.Member
	Names   []string
	// Declared and Rename are as batch.Request takes them.
	Declared []schema.Field
	Rename   func(path []string) []string

	goType reflect.Type
	last   atomic.Pointer[Decoder] // a program mostly reads a type from tables of one schema
}

var rowCache sync.Map // reflect.Type to *Row

// RowOf describes a struct, a pointer to one, map[string]any or table.Record.
func RowOf(t reflect.Type) (_ *Row, err error) {
	if known, ok := rowCache.Load(t); ok {
		return known.(*Row), nil
	}
	r := &Row{goType: t}
	switch {
	case gotype.IsLooseMap(t) || t == reflect.TypeFor[value.Record]():
	case gotype.ShapeOf(gotype.Indirect(t)) != gotype.Struct:
		return nil, fmt.Errorf("a row is a struct, a pointer to one, a map[string]any or a table.Record, not %s", t)
	default:
		if r.Members, err = value.Members(gotype.Indirect(t)); err != nil {
			return nil, err
		}
		r.Names = schema.Names(value.MemberFields(r.Members))
		r.Declared, r.Rename = declareAll(r.Members)
	}
	rowCache.Store(t, r)
	return r, nil
}

// Decoder fails when the row needs a column that the schema lacks.
func (r *Row) Decoder(from schema.Schema, reconcile bool) (*Decoder, error) {
	if last := r.last.Load(); last != nil && last.rules.Reconcile == reconcile && last.from.Equal(from) {
		return last, nil
	}
	d, err := newDecoder(r.goType, r.Members, from, reconcile)
	if err == nil {
		r.last.Store(d)
	}
	return d, err
}
