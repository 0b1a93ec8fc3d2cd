package run_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/connector/files"
	"github.com/weft-data/weft/format"
	"github.com/weft-data/weft/format/builtin"
	"github.com/weft-data/weft/internal/parallel"
	"github.com/weft-data/weft/internal/run"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/process"
	"github.com/weft-data/weft/schema"
	"github.com/weft-data/weft/storage/local"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// fixture copies CSV text, in small chunks, to out.jsonl in a new directory.
type fixture struct {
	run.Job
	disk local.FileSystem
}

func newFixture(t *testing.T, csv string, chunkBytes int, processors ...batch.Processor) fixture {
	disk := local.FileSystem{Base: t.TempDir()}
	options := files.SourceOptions{Formats: builtin.Registry(), ReadOptions: format.ReadOptions{ChunkBytes: chunkBytes}}
	source := must(files.NewSource(options, files.FromReader("in.csv", strings.NewReader(csv))))
	sink := must(files.NewSink(files.SinkOptions{Formats: options.Formats}, files.At(disk, "out.jsonl")))
	t.Cleanup(func() {
		if err := source.Close(); err != nil || vector.Outstanding() != 0 {
			t.Errorf("closing gave %v, and %d buffers are still in use", err, vector.Outstanding())
		}
	})
	return fixture{run.Job{Source: source, Processors: processors, Sink: sink}, disk}
}

func (f fixture) lines(name string) []string {
	text, _ := os.ReadFile(filepath.Join(f.disk.Base, name))
	return strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
}

func (f *fixture) reject(limit string) {
	f.Rejects = &run.Rejects{FS: f.disk, Path: "rejects.jsonl"}
	if limit != "" {
		f.Rejects.Max = must(run.ParseLimit(limit))
	}
}

var amountIsInteger = process.Conform{Partial: true, Schema: schema.New(schema.Field{Name: "amount", Type: schema.Int64.Type(), NotNull: true})}

// ledger is a CSV file whose every row's fate is known.
type ledger struct {
	strings.Builder
	line              int64
	written, filtered int64
	badLines          []int64
}

func newLedger(r *rand.Rand, lateText bool) *ledger {
	l := &ledger{line: 2}
	l.WriteString("code,amount,note\n")
	for range 100 + r.IntN(400) {
		switch row := []string{"1,5,a", "1,5,\"two\nlines\"", "1,-5,a", "1,x,a", "1,,a", "1,5,a,extra"}[min(r.IntN(6), r.IntN(6))]; {
		case strings.Contains(row, "-"):
			l.add(row, &l.filtered)
		case strings.HasPrefix(row, "1,5") && !strings.HasSuffix(row, "extra"):
			l.add(row, &l.written)
		default:
			l.badLines = append(l.badLines, l.line)
			l.add(row, new(int64))
		}
	}
	if lateText {
		l.add("n7,5,a", &l.written)
	}
	return l
}

func (l *ledger) add(row string, count *int64) {
	l.WriteString(row + "\n")
	l.line += 1 + int64(strings.Count(row, "\n"))
	*count++
}

func TestEveryRowIsCounted(t *testing.T) {
	for seed := range uint64(40) {
		r := rand.New(rand.NewPCG(seed, 0))
		l := newLedger(r, seed%2 == 0)
		f := newFixture(t, l.String(), 16<<r.IntN(10), amountIsInteger, must(process.NewFilter("amount > 0")))
		f.reject("")
		report := must(run.Run(parallel.WithThreads(t.Context(), 1+r.IntN(6)), f.Job))
		rejected := int64(len(l.badLines))
		got := []int64{report.RowsRead, report.RowsWritten, report.RowsRejected, report.RowsFiltered, int64(len(f.lines("out.jsonl")))}
		if want := []int64{l.written + rejected + l.filtered, l.written, rejected, l.filtered, l.written}; !reflect.DeepEqual(got, want) {
			t.Fatalf("seed %d: the counts are %v, want %v", seed, got, want)
		}
		var lines []int64
		for _, text := range f.lines("rejects.jsonl") {
			var reject struct{ Line int64 }
			if err := json.Unmarshal([]byte(text), &reject); err != nil {
				t.Fatal(err)
			}
			lines = append(lines, reject.Line)
		}
		if !reflect.DeepEqual(lines, l.badLines) {
			t.Fatalf("seed %d: rejected lines %v, want %v", seed, lines, l.badLines)
		}
	}
}

func TestTheFirstBadRowFailsTheRun(t *testing.T) {
	for seed := range uint64(20) {
		r := rand.New(rand.NewPCG(seed, 1))
		l := newLedger(r, seed%2 == 0)
		f := newFixture(t, l.String(), 16<<r.IntN(10), amountIsInteger)
		report, err := run.Run(parallel.WithThreads(t.Context(), 1+r.IntN(6)), f.Job)
		if bad, ok := errors.AsType[*batch.BadRow](err); !ok || bad.Line != l.badLines[0] || bad.Source != "in.csv" {
			t.Fatalf("seed %d: got %v, want line %d", seed, err, l.badLines[0])
		}
		if left, _ := os.ReadDir(f.disk.Base); len(left) > 0 || report.Committed || report.RowsWritten != 0 {
			t.Fatalf("seed %d: left %v and reported %+v", seed, left, report)
		}
	}
}

func TestMaxRejects(t *testing.T) {
	csv := "amount,note\n" + strings.Repeat("1,a\n", 98) + "x,a\ny,a\n"
	for limit, passes := range map[string]bool{"0": false, "1": false, "2": true, "1.9%": false, "2%": true} {
		f := newFixture(t, csv, 64, amountIsInteger)
		f.reject(limit)
		_, err := run.Run(t.Context(), f.Job)
		if left, _ := os.ReadDir(f.disk.Base); (err == nil) != passes || (len(left) > 0) != passes {
			t.Errorf("--max-rejects %s: got %v and the files %v", limit, err, left)
		}
	}
	for _, text := range []string{"", "-1", "1.5", "101%", "NaN", "inf", "many"} {
		if _, err := run.ParseLimit(text); err == nil {
			t.Errorf("%q is taken for a limit", text)
		}
	}
}

func TestAnErrorUnderAWrongGuessDoesNotCount(t *testing.T) {
	csv := "code,n\n" + strings.Repeat("1,1\n", 200) + "n7,2\n"
	f := newFixture(t, csv, 64, must(process.NewFilter("code == 'n7'")))
	report := must(run.Run(t.Context(), f.Job))
	if got := f.lines("out.jsonl"); !reflect.DeepEqual(got, []string{`{"code":"n7","n":2}`}) || report.RowsFiltered != 200 {
		t.Errorf("wrote %q and reported %+v", got, report)
	}
}

func TestLimitIgnoresLaterBadRows(t *testing.T) {
	f := newFixture(t, "amount,note\n1,a\n2,a\nx,a\n", 0, amountIsInteger, process.Limit{Rows: 2})
	if report := must(run.Run(t.Context(), f.Job)); report.RowsRead != 2 || len(f.lines("out.jsonl")) != 2 {
		t.Errorf("got %+v", report)
	}
}

// stepOf is a processor that applies one function.
type stepOf func(context.Context, batch.Batch) (batch.Batch, error)

func (stepOf) Push(batch.Request) batch.Request { return batch.Request{} }

func (f stepOf) Bind(_ context.Context, s schema.Schema) (batch.Step, error) {
	return batch.Step{Schema: s, Apply: f}, nil
}

func TestAProcessorCannotLoseRows(t *testing.T) {
	f := newFixture(t, "a\n1\n2\n", 0, stepOf(func(_ context.Context, b batch.Batch) (batch.Batch, error) {
		return b.With(b.NewSlice(0, 1)), nil
	}))
	if _, err := run.Run(t.Context(), f.Job); err == nil || !strings.Contains(err.Error(), "lost 1 rows") {
		t.Errorf("got %v", err)
	}
}

func TestInterruptAndPanicLeaveNothing(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	for want, act := range map[string]func(){"context canceled": cancel, "internal error": func() { panic("oops") }} {
		f := newFixture(t, "a\n"+strings.Repeat("1\n", 500), 64, stepOf(func(_ context.Context, b batch.Batch) (batch.Batch, error) {
			act()
			b.Retain()
			return b, nil
		}))
		running := t.Context()
		if want == "context canceled" {
			running = ctx
		}
		_, err := run.Run(running, f.Job)
		if left, _ := os.ReadDir(f.disk.Base); len(left) > 0 || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s; left %v", err, want, left)
		}
	}
}

func TestPlanSettlesAndWritesNothing(t *testing.T) {
	f := newFixture(t, "a\n"+strings.Repeat("1\n", 500)+"0.5\n", 64)
	report := must(run.Plan(t.Context(), f.Job))
	if left, _ := os.ReadDir(f.disk.Base); len(left) > 0 || report.Schema.String() != "a: float64" || report.Effect != "create out.jsonl" {
		t.Errorf("left %v and reported %+v", left, report)
	}
}
