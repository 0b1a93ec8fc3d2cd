// Package gonum registers gonum's matrices as the table representation "gonum".
// Importing it is all that a program has to do.
//
// It is also the model for a representation from outside: one type, one call to
// [table.Register], and nothing but the public API.
package gonum

import (
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/weft-data/weft/schema"
	"github.com/weft-data/weft/table"
)

func init() { table.Register(representation{}) }

// Matrix is a matrix with names for its columns, and is what To("gonum") returns.
// A bare *mat.Dense is a table too, whose columns are c1, c2 and so on.
type Matrix struct {
	*mat.Dense
	Names []string
}

type representation struct{}

func (representation) Key() string { return "gonum" }

func (representation) Matches(data any) bool { return matrixOf(data).Dense != nil }

func matrixOf(data any) Matrix {
	dense, bare := data.(*mat.Dense)
	if !bare || dense == nil {
		named, _ := data.(Matrix)
		return named
	}
	_, width := dense.Dims()
	names := make([]string, width)
	for i := range names {
		names[i] = fmt.Sprint("c", i+1)
	}
	return Matrix{dense, names}
}

func (representation) Columns(data any) []string { return slices.Clone(matrixOf(data).Names) }

func (representation) Schema(data any) (schema.Schema, bool) {
	return floats(matrixOf(data).Names), true
}

func floats(names []string) schema.Schema {
	fields := make([]schema.Field, len(names))
	for i, name := range names {
		fields[i] = schema.Field{Name: name, Type: schema.Float64.Type(), NotNull: true}
	}
	return schema.New(fields...)
}

func (representation) ToRows(data any) (table.Rows, error) {
	m := matrixOf(data)
	height, _ := m.Dims()
	rows := table.Rows{Columns: m.Names, Schema: floats(m.Names), Values: make([][]any, height)}
	for i := range height {
		for _, cell := range m.RawRowView(i) {
			rows.Values[i] = append(rows.Values[i], cell)
		}
	}
	return rows, nil
}

// FromRows takes only numbers that a float64 holds exactly. A null is no NaN, so it is an error.
func (representation) FromRows(rows table.Rows) (any, error) {
	t, err := table.From(rows)
	if err == nil {
		t, err = t.Reconcile(floats(rows.Columns), table.Rules{Strict: true})
	}
	if err != nil {
		return nil, fmt.Errorf("a matrix holds only float64: %w", err)
	}
	var cells []float64
	for _, values := range t.Data().(table.Rows).Values {
		for _, cell := range values {
			cells = append(cells, cell.(float64))
		}
	}
	if len(cells) == 0 { // gonum has one empty matrix, of no width
		return Matrix{&mat.Dense{}, rows.Columns}, nil
	}
	return Matrix{mat.NewDense(rows.Len(), len(rows.Columns), cells), rows.Columns}, nil
}

// FromRowsLike keeps a bare matrix bare, as long as that loses no name.
func (r representation) FromRowsLike(data any, rows table.Rows) (any, error) {
	if _, bare := data.(*mat.Dense); !bare || !slices.Equal(rows.Columns, r.Columns(data)) {
		return nil, errors.ErrUnsupported
	}
	named, err := r.FromRows(rows)
	return matrixOf(named).Dense, err
}
