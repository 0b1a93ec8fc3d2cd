// Package asset makes tables of Go functions. An [Asset] is a function with a name
// and, if it needs them, a schema, a partitioning, destinations and upstream assets.
//
// [Asset.Materialize] calls one function and writes its result. [Run] does so for
// some assets and all that they depend on, in order.
package asset

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/run"
	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/process"
	"github.com/weft-data/weft/schema"
)

// Asset is a table that a function computes. Only Name and Func are required.
// It must not be changed while it is materialised.
type Asset struct {
	Name string
	Func Func

	// Schema, if it has columns, is what the function's rows are held to.
	Schema   schema.Schema
	Strategy Strategy
	// Extra says what becomes of a column that Schema, or a destination, lacks.
	Extra batch.Extra

	// Partitioning divides the table, so that a window of it can be materialised.
	Partitioning partition.Scheme
	// Destinations are written in order, each in a transaction of its own.
	// Downstream assets read the first that is a [batch.Destination].
	Destinations []batch.Sink
	// Mode is by default [batch.Replace], so that a rerun changes nothing. A
	// partitioned asset without a window only adds partitions unless Mode is set.
	Mode batch.Mode
	// Keys, AllowEmpty and Widen are as in [batch.Scope].
	Keys       []string
	AllowEmpty bool
	Widen      bool

	// Upstream lists the assets that the function reads through [Input.Upstream].
	Upstream []*Asset
}

// Func computes an asset's rows for a window. It returns any table, an iter.Seq[T] or
// iter.Seq2[T, error] of rows, a [batch.Source], one struct or map, or nil for no rows.
type Func func(context.Context, Input) (any, error)

// Typed makes a [Func] of a function that declares what it returns.
func Typed[T any](f func(context.Context, Input) (T, error)) Func {
	return func(ctx context.Context, in Input) (any, error) { return f(ctx, in) }
}

// Strategy says how rows are held to an asset's schema.
type Strategy int

const (
	// Strict refuses a value of another kind and a column that the schema lacks.
	Strict Strategy = iota
	// Reconcile converts exact values of another kind, such as "12" for an integer,
	// and drops extra columns with a notice.
	Reconcile
)

// Report says what was written to one destination. It is the same type as weft.Report.
type Report = run.Report

// Result is one materialisation.
type Result struct {
	Asset  string
	Window partition.Window
	// Reports has one entry for each destination that a write was begun for, in order.
	Reports []Report
}

// Scope returns the part of each destination that materialising a window may change.
func (a *Asset) Scope(window partition.Window) batch.Scope {
	scope := batch.Scope{
		Mode: a.Mode, Keys: a.Keys, Scheme: a.Partitioning, Window: window,
		AllowEmpty: a.AllowEmpty, Extra: a.Extra, Widen: a.Widen,
	}
	if a.Mode == "" && a.Partitioning.IsZero() {
		scope.Mode = batch.Replace
	}
	return scope
}

func (a *Asset) check() error {
	switch {
	case a == nil:
		return errors.New("an asset is nil")
	case a.Name == "":
		return errors.New("an asset has no Name")
	case a.Func == nil:
		return a.explain(errors.New("it has no Func"))
	case a.Strategy != Strict && a.Schema.Len() == 0:
		return a.explain(errors.New("its Strategy needs a Schema"))
	case a.Mode == batch.Upsert && len(a.Keys) == 0:
		return a.explain(errors.New("an upsert needs Keys, the columns that identify a row"))
	case slices.Contains(a.Destinations, nil):
		return a.explain(errors.New("one of its Destinations is nil"))
	case slices.Contains(a.Upstream, nil):
		return a.explain(errors.New("one of its Upstream assets is nil"))
	}
	return a.explain(run.CheckChoices(a.Scope(nil)))
}

func (a *Asset) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("asset %q: %w", a.Name, err)
}

func (a *Asset) conform() []batch.Processor {
	if a.Schema.Len() == 0 {
		return nil
	}
	return []batch.Processor{process.Conform{Schema: a.Schema, Reconcile: a.Strategy == Reconcile, Extra: a.Extra}}
}

// readable returns the destination that downstream assets read, or nil.
func (a *Asset) readable() batch.Destination {
	for _, sink := range a.Destinations {
		if destination, ok := sink.(batch.Destination); ok {
			return destination
		}
	}
	return nil
}
