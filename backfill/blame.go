package backfill

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/route"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/pipeline"
	"github.com/weft-data/weft/process"
	"github.com/weft-data/weft/schema"
)

// blame is a processor that takes the bad rows of a source that is read once out
// of the stream, and holds them against their partitions alone. A bad row whose
// partition is in any doubt stays, and fails the reading as a whole.
type blame struct {
	scheme partition.Scheme
	inside map[partition.Key]bool
	// column is the partition column's name in the source. It is empty when no row is taken.
	column string

	first map[partition.Key]batch.BadRow
	rows  int64 // inside the window. Like those outside, they count as filtered.
}

func (ps parts) newBlame(p *pipeline.Pipeline) *blame {
	b := &blame{scheme: p.Scope.Scheme, inside: p.Scope.Window.Set()}
	if ps.Config.Rejects != "" || ps.Config.Source.Has("date_format") {
		return b
	}
	request, name := requestOf(p), b.scheme.Column
	if bound, ok := windowBound(request); ok {
		name = bound.Column
	} else if slices.ContainsFunc(p.Processors, func(p batch.Processor) bool { _, renames := p.(process.Rename); return renames }) {
		return b
	}
	if declared := request.Declarations(nil, []string{name})[0]; declared == nil || declared.Format == "" && declared.Zone == "" {
		b.column = name
	}
	return b
}

// of returns the first bad row in a unit, if it has one.
func (b *blame) of(unit partition.Window) error {
	for _, key := range unit {
		if bad, found := b.first[key]; found {
			return &bad
		}
	}
	return nil
}

func (b *blame) Push(request batch.Request) batch.Request { return request }

func (b *blame) Bind(_ context.Context, in schema.Schema) (batch.Step, error) {
	if b.first, b.rows = map[partition.Key]batch.BadRow{}, 0; b.column == "" {
		return batch.Step{Schema: in}, nil
	}
	return batch.Step{Schema: in, Apply: b.apply, Ordered: true}, nil
}

func (b *blame) apply(_ context.Context, rows batch.Batch) (batch.Batch, error) {
	var unplaced []batch.BadRow
	for _, bad := range rows.Rejected {
		key, placed := b.place(bad)
		if !placed {
			unplaced = append(unplaced, bad)
			continue
		}
		if rows.Filtered++; b.inside[key] {
			b.rows++
			if _, has := b.first[key]; !has {
				b.first[key] = bad
			}
		}
	}
	rows.Rejected = unplaced
	rows.Retain()
	return rows, nil
}

// place reads the partition from the row as the source had it. Text tells its
// period only if it is in ISO form, and its value only if it spells a key.
func (b *blame) place(bad batch.BadRow) (partition.Key, bool) {
	var record map[string]json.RawMessage
	if json.Unmarshal(bad.Record, &record) != nil {
		return partition.Key{}, false
	}
	names := slices.Collect(maps.Keys(record))
	at := schema.Match([]string{b.column}, names)[0]
	if at < 0 || string(record[names[at]]) == "null" {
		return partition.Key{}, false
	}
	text := string(record[names[at]])
	_ = json.Unmarshal(record[names[at]], &text) // a number stays as it is spelled
	if b.scheme.Every == "" {
		return partition.Key{Text: text}, b.inside[partition.Key{Text: text}]
	}
	key := b.period(text)
	return key, !key.Null
}

// period asks the router, so that a bad row falls where a good one would.
func (b *blame) period(text string) partition.Key {
	one := schema.New(schema.Field{Name: b.scheme.Column, Type: schema.String.Type()})
	router, _ := route.NewRouter(b.scheme, one) // text is fit for every scheme
	column := vector.NewColumn(schema.String.Type(), 1)
	column.AppendBytes([]byte(text))
	record := vector.FinishRecord(vector.ArrowSchema(one), []*vector.Column{column}, 1)
	defer record.Release()
	return router.Group(record).Keys[0]
}
