package batchtest

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/format"
	"github.com/weft-data/weft/format/csvfmt"
	"github.com/weft-data/weft/internal/route"
	"github.com/weft-data/weft/internal/run"
	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/process"
	"github.com/weft-data/weft/schema"
)

// TestDestination checks the rules for partitions that every destination shares.
// open returns a new, empty destination, which several runs may use at once. The
// order of its rows does not count. The cases named in skip are left out.
func TestDestination(t *testing.T, open func(*testing.T) batch.Destination, skip ...string) {
	for _, c := range destinationCases {
		if !slices.Contains(skip, c.name) {
			t.Run(c.name, func(t *testing.T) { c.test(place{t, open(t)}) })
		}
	}
}

// CSV is a [batch.Source] of the text of a CSV file.
type CSV string

// Open implements [batch.Source].
func (text CSV) Open(ctx context.Context, request batch.Request) (batch.Stream, error) {
	reader, err := csvfmt.NewReader(format.ReadOptions{})
	if err != nil {
		return nil, err
	}
	return reader.Read(ctx, Input("input.csv", []byte(text)), request)
}

// ScopeOf returns the scope that --partition, --tz and --window stand for. The
// last two may be empty.
func ScopeOf(t testing.TB, scheme, zone, window string) (scope batch.Scope) {
	t.Helper()
	var err error
	if scope.Scheme, err = partition.ParseScheme(scheme, zone); err == nil && window != "" {
		scope.Window, err = scope.Scheme.ParseWindow(window, time.Now())
	}
	if err != nil {
		t.Fatal(err)
	}
	return scope
}

// place is a destination under test.
type place struct {
	*testing.T
	destination batch.Destination
}

func (p place) daily(window string, mode batch.Mode) batch.Scope {
	scope := ScopeOf(p, "at:day", "", window)
	scope.Mode = mode
	return scope
}

func (p place) try(source batch.Source, scope batch.Scope) (run.Report, error) {
	return run.Run(p.Context(), run.Job{Source: source, Sink: p.destination, Scope: scope})
}

// write requires a run to succeed with notices of exactly the given topics.
func (p place) write(text CSV, scope batch.Scope, topics ...string) run.Report {
	p.Helper()
	report, err := p.try(text, scope)
	if err != nil {
		p.Fatal(err)
	}
	var got []string
	for _, notice := range report.Notices {
		got = append(got, notice.Topic)
	}
	if !slices.Contains(topics, anyNotices) && !slices.Equal(got, topics) {
		p.Fatalf("the notices are %v, want the topics %q", report.Notices, topics)
	}
	return report
}

const anyNotices = "*"

func (p place) refuse(text CSV, scope batch.Scope, says string) {
	p.Helper()
	if _, err := p.try(text, scope); err == nil || !strings.Contains(err.Error(), says) {
		p.Fatalf("the run returned %v, want an error with %q", err, says)
	}
}

// read returns some columns of the rows in a scope's window, as sorted JSON objects.
func (p place) read(scope batch.Scope, columns ...string) []string {
	p.Helper()
	job := run.Job{Source: p.destination, Processors: []batch.Processor{process.Select{Columns: columns}}}
	if scope.Window != nil {
		job.Processors = slices.Insert(job.Processors, 0, route.Window(scope.Scheme, scope.Window))
	}
	var sink rowSink
	job.Sink = &sink
	if _, err := run.Run(p.Context(), job); err != nil {
		p.Fatal(err)
	}
	return slices.Sorted(slices.Values(sink.rows))
}

func (p place) expectRows(columns string, want ...string) {
	p.Helper()
	if got := p.read(batch.Scope{}, strings.Split(columns, ",")...); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		p.Fatalf("the rows are %v, want %v", got, want)
	}
}

// expectIn requires the values of the column v in a window.
func (p place) expectIn(scope batch.Scope, values ...int) {
	p.Helper()
	var want []string
	for _, v := range values {
		want = append(want, fmt.Sprintf(`{"v":%d}`, v))
	}
	if got := p.read(scope, "v"); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		p.Fatalf("the rows are %v, want %v", got, want)
	}
}

func (p place) expect(values ...int) {
	p.Helper()
	p.expectIn(batch.Scope{}, values...)
}

// rowSink keeps rows as JSON objects.
type rowSink struct {
	run.Discard
	columns schema.Schema
	rows    []string
}

func (s *rowSink) Begin(_ context.Context, columns schema.Schema, _ batch.Scope) (batch.Tx, error) {
	s.columns, s.rows = columns, nil
	return s, nil
}

func (s *rowSink) Write(_ context.Context, _ partition.Key, b batch.Batch) error {
	s.rows = appendRows(s.rows, s.columns, b.RecordBatch)
	return nil
}

func (*rowSink) Commit(context.Context) error { return nil }
func (*rowSink) Abort(context.Context) error  { return nil }
