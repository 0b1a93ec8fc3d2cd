package batchtest

import (
	"context"
	"encoding/json"
	"errors"
	"math/big"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/run"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/schema"
)

// Open returns a sink for a new, empty place and a function that opens what the
// place holds. Both must stay usable for several writes.
type Open func(t *testing.T) (sink batch.Sink, read func() batch.Source)

// TestSink checks that a sink commits all rows or none, and that every value of
// every type either arrives exactly or is rejected. It writes in replace mode and
// reads back with the written types declared. The sink may refuse the kinds in unsupported.
func TestSink(t *testing.T, open Open, unsupported ...schema.Kind) {
	for _, c := range []struct {
		name string
		test func(subject)
	}{
		{"commit", subject.testCommit},
		{"abort", subject.testAbort},
		{"failure midway", subject.testFailureMidway},
		{"cancel", subject.testCancel},
		{"empty input", subject.testEmptyInput},
	} {
		t.Run(c.name, func(t *testing.T) { c.test(newSubject(t, open)) })
	}
	text := schema.String.Type()
	point := schema.StructOf(schema.Field{Name: "x", Type: schema.Float64.Type()}, schema.Field{Name: "tags", Type: schema.ListOf(text)})
	for _, typ := range append(ScalarTypes(), schema.ListOf(schema.Int64.Type()), schema.MapOf(text, schema.Date.Type()), point, schema.ListOf(point)) {
		if !slices.Contains(unsupported, typ.Kind) {
			t.Run(typ.String(), func(t *testing.T) { newSubject(t, open).testType(typ) })
		}
	}
}

type subject struct {
	*testing.T
	sink batch.Sink
	read func() batch.Source
}

func newSubject(t *testing.T, open Open) subject {
	sink, read := open(t)
	return subject{t, sink, read}
}

var replace = batch.Scope{Mode: batch.Replace}

// table returns numbered rows of one type, the ordinary ones first.
func (s subject) table(typ schema.Type, ordinary, extreme int) Table {
	columns := schema.New(schema.Field{Name: "id", Type: schema.Int64.Type()}, schema.Field{Name: "v", Type: typ})
	ids, values := vector.NewColumn(schema.Int64.Type(), 0), vector.NewColumn(typ, 0)
	g := generator{Rand: rand.New(rand.NewPCG(uint64(ordinary), 1)), nulls: 0.15}
	for row := range ordinary + extreme {
		g.extreme = row >= ordinary
		vector.Append(ids, int64(row))
		g.append(values, false)
	}
	record := vector.FinishRecord(vector.ArrowSchema(columns), []*vector.Column{ids, values}, ordinary+extreme)
	s.Cleanup(record.Release)
	return Table{Schema: columns, Record: record, BatchRows: 97}
}

func (s subject) words(rows int) Table { return s.table(schema.String.Type(), rows, 0) }

func (s subject) write(table Table) Table {
	s.Helper()
	if _, err := run.Run(s.Context(), run.Job{Source: table, Sink: s.sink, Scope: replace}); err != nil {
		s.Fatal(err)
	}
	return table
}

// stored returns the rows that the place holds, by id.
func (s subject) stored(like Table) map[any]any {
	s.Helper()
	columns, rows := Read(s, s.read(), batch.Request{Declared: like.Schema.Fields(), Reconcile: true})
	if len(rows) > 0 && !slices.Equal(columns.Names(), like.Schema.Names()) {
		s.Fatalf("the columns are %q, want %q", columns.Names(), like.Schema.Names())
	}
	return s.byID(rows)
}

func (s subject) expect(when string, table Table) {
	s.Helper()
	if got, want := s.stored(table), s.byID(table.Rows()); !reflect.DeepEqual(got, want) {
		s.Fatalf("%s, the %d rows stored are not the %d expected", when, len(got), len(want))
	}
}

// begin starts a write and hands it every row.
func (s subject) begin(ctx context.Context, table Table) batch.Tx {
	s.Helper()
	tx, err := s.sink.Begin(ctx, table.Schema, replace)
	if err != nil {
		s.Fatal(err)
	}
	s.Cleanup(func() { _ = tx.Abort(ctx) })
	if err := tx.Write(ctx, partition.Key{}, batch.Batch{RecordBatch: table.Record}); err != nil {
		s.Fatal(err)
	}
	return tx
}

func (s subject) testCommit() {
	s.expect("after the first write", s.write(s.words(3000)))
	next := s.words(7)
	tx := s.begin(s.Context(), next)
	if err := errors.Join(tx.Commit(s.Context()), tx.Abort(s.Context())); err != nil {
		s.Fatal(err)
	}
	s.expect("after a commit and a late abort", next)
}

func (s subject) testAbort() {
	old := s.write(s.words(5))
	tx := s.begin(s.Context(), s.words(500))
	s.expect("before the commit", old)
	if err := tx.Abort(s.Context()); err != nil {
		s.Fatal(err)
	}
	s.expect("after an abort", old)
	s.expect("after a write that follows an abort", s.write(s.words(9)))
}

func (s subject) testFailureMidway() {
	old := s.write(s.words(5))
	broken := s.words(3000)
	broken.Failure = errors.New("the source broke")
	if _, err := run.Run(s.Context(), run.Job{Source: broken, Sink: s.sink, Scope: replace}); !errors.Is(err, broken.Failure) {
		s.Fatalf("the run returned %v, want the source's error", err)
	}
	s.expect("after a failure", old)
}

func (s subject) testCancel() {
	old := s.write(s.words(5))
	ctx, cancel := context.WithCancel(s.Context())
	tx := s.begin(ctx, s.words(500))
	cancel()
	if err := tx.Commit(ctx); err == nil {
		s.Fatal("a cancelled write committed")
	}
	if err := tx.Abort(ctx); err != nil {
		s.Fatal(err)
	}
	s.expect("after a cancelled write", old)
}

func (s subject) testEmptyInput() {
	s.expect("after writing no rows", s.write(s.words(0)))
}

func (s subject) testType(typ schema.Type) {
	const ordinary = 20
	table := s.table(typ, ordinary, 300)
	report, err := run.Run(s.Context(), run.Job{Source: table, Sink: s.sink, Scope: replace, Rejects: &run.Rejects{}})
	if err != nil {
		s.Fatal(err)
	}
	got := s.stored(table)
	if int64(len(got)) != report.RowsWritten || report.RowsRead != table.Record.NumRows() {
		s.Fatalf("%d rows are stored, but the report says %+v", len(got), report)
	}
	for i, text := range table.Rows() {
		for id, want := range s.byID([]string{text}) {
			if row, arrived := got[id]; arrived && !reflect.DeepEqual(row, want) {
				s.Fatalf("the row %s came back as %v", text, row)
			} else if !arrived && i < ordinary {
				s.Fatalf("the ordinary row %s was rejected: %v", text, report.Failures)
			}
		}
	}
}

// byID decodes rows so that only their values count, not their spelling or order.
func (s subject) byID(rows []string) map[any]any {
	s.Helper()
	decoded := map[any]any{}
	for _, text := range rows {
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		var row map[string]any
		if err := decoder.Decode(&row); err != nil {
			s.Fatalf("%s: %v", text, err)
		}
		exactNumbers(row)
		decoded[row["id"]] = row
	}
	if len(decoded) != len(rows) {
		s.Fatalf("%d rows have only %d ids", len(rows), len(decoded))
	}
	return decoded
}

func exactNumbers(v any) any {
	switch v := v.(type) {
	case json.Number:
		exact, _ := new(big.Rat).SetString(v.String()) // the decoder has checked it
		return json.Number(exact.RatString())
	case []any:
		for i := range v {
			v[i] = exactNumbers(v[i])
		}
	case map[string]any:
		for key := range v {
			v[key] = exactNumbers(v[key])
		}
	}
	return v
}
