package merge

import (
	"context"
	"errors"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/process"
	"github.com/weft-data/weft/schema"
)

// Prepare returns the [batch.Target.Prepare] steps for a write to stored columns,
// of which there may be none.
func Prepare(stored schema.Schema, scope batch.Scope) []batch.Processor {
	var steps []batch.Processor
	if stored.Len() > 0 {
		if scope.Extra == batch.DropExtra {
			steps = append(steps, dropExtra{stored})
		}
		steps = append(steps, process.Fit{Schema: stored, Widen: scope.Widen})
	}
	if scope.Mode == batch.Upsert {
		steps = append(steps, Check{Columns: scope.Keys, Faults: nullKeys})
	}
	return steps
}

// AnnounceKeyReach gives notice of an upsert whose keys may lie in other partitions
// than their new rows, where [Upsert] does not look for them.
func AnnounceKeyReach(ctx context.Context, stored schema.Schema, scope batch.Scope) {
	by := scope.Scheme.Column
	if scope.Mode == batch.Upsert && stored.Len() > 0 && by != "" && scope.Window == nil && schema.Match([]string{by}, scope.Keys)[0] < 0 {
		batch.Notify(ctx, batch.Notice{Topic: "keys-by-partition", Column: by, Message: fmt.Sprintf(
			"a key is looked for only in its row's partition, so a row whose %q moves it to another is stored in both; --window, or %[1]q in --key, says that this is intended", by)})
	}
}

type dropExtra struct{ stored schema.Schema }

func (dropExtra) Push(request batch.Request) batch.Request { return request }

func (d dropExtra) Bind(ctx context.Context, in schema.Schema) (batch.Step, error) {
	var known []schema.Field
	for i, at := range schema.Match(in.Names(), d.stored.Names()) {
		if at >= 0 {
			known = append(known, in.Fields()[i])
		}
	}
	return process.Conform{Schema: schema.New(plain(known)...), Extra: batch.DropExtra}.Bind(ctx, in)
}

// Check is a processor that rejects rows for their values in some columns.
type Check struct {
	Columns []string
	// Faults need not name the column.
	Faults func(schema.Field, arrow.Array) []batch.Fault
}

// Push implements [batch.Processor]. A destination wants every column anyway.
func (Check) Push(request batch.Request) batch.Request { return request }

// Bind implements [batch.Processor].
func (c Check) Bind(_ context.Context, in schema.Schema) (batch.Step, error) {
	columns, err := find(c.Columns, in)
	return batch.Step{Schema: in, Apply: func(_ context.Context, b batch.Batch) (batch.Batch, error) {
		var faults []batch.Fault
		for _, at := range columns {
			for _, fault := range c.Faults(in.Fields()[at], b.Column(at)) {
				fault.Column = in.Fields()[at].Name
				faults = append(faults, fault)
			}
		}
		return b.Reject(faults), nil
	}}, err
}

func find(keys []string, in schema.Schema) ([]int, error) {
	if len(keys) == 0 {
		return nil, errors.New("--mode upsert needs --key, with the columns that identify a row")
	}
	columns := schema.Match(keys, in.Names())
	for i, at := range columns {
		if at < 0 {
			return nil, fmt.Errorf("there is no column %q to find rows by; the input has %s", keys[i], value.ListNames(in.Names()))
		}
	}
	return columns, nil
}

func nullKeys(_ schema.Field, column arrow.Array) (faults []batch.Fault) {
	for _, row := range vector.NullRows(column) {
		faults = append(faults, batch.Fault{Row: row, Cause: "a null key identifies no row; set such rows aside with --rejects"})
	}
	return faults
}
