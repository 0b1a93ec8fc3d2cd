package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"runtime"
	"runtime/pprof"
	"slices"
	"time"

	"github.com/weft-data/weft"
	"github.com/weft-data/weft/batch"
)

var ctx = context.Background()

// race runs tasks and prints a line for each. After its first error it does nothing.
type race struct {
	dir    string
	runs   int
	wanted *regexp.Regexp
	err    error
}

// contestant does the timed work and returns what it made.
type contestant func() (any, error)

// task is one comparison.
type task struct {
	name, peer  string
	rows        int
	weft, rival contestant
	check       func(made any) error
}

func (r *race) run(t task) {
	if r.err != nil || !r.wanted.MatchString(t.name) {
		return
	}
	own, other := timings{label: "weft", work: t.weft}, timings{label: "peer", work: t.rival}
	for range r.runs {
		if err := errors.Join(own.add(t.check), other.add(t.check)); err != nil {
			r.err = fmt.Errorf("%s: %w", t.name, err)
			return
		}
	}
	fmt.Printf("| %s | %d | %v | %s | %v | %.2f |\n",
		t.name, t.rows, round(own.median()), t.peer, round(other.median()), other.median().Seconds()/own.median().Seconds())
}

// timings is the runs of one contestant.
type timings struct {
	label string
	work  contestant
	runs  []time.Duration
	total time.Duration
}

// add makes one more run, unless the earlier ones took long, and checks the first.
func (t *timings) add(check func(any) error) error {
	const enough, noticeable = 2 * time.Second, 20 * time.Millisecond
	if t.total > enough {
		return nil
	}
	if t.runs == nil || t.runs[0] > noticeable {
		runtime.GC() // no one pays for another's garbage
	}
	pprof.SetGoroutineLabels(pprof.WithLabels(ctx, pprof.Labels("contestant", t.label)))
	start := time.Now()
	made, err := t.work()
	took := time.Since(start)
	pprof.SetGoroutineLabels(ctx)
	if t.runs, t.total = append(t.runs, took), t.total+took; err == nil && len(t.runs) == 1 {
		err = check(made)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", t.label, err)
	}
	return nil
}

func (t *timings) median() time.Duration {
	return slices.Sorted(slices.Values(t.runs))[(len(t.runs)-1)/2]
}

func round(d time.Duration) time.Duration {
	if d > 10*time.Millisecond {
		return d.Round(time.Millisecond)
	}
	return d.Round(time.Microsecond)
}

// fixture is a table as the structs that every result must equal.
type fixture[T any] struct {
	*race
	rows  []T
	equal func(a, b T) bool
}

func deepEqual[T any](a, b T) bool { return reflect.DeepEqual(a, b) }

func (f fixture[T]) check(got []T, err error) error {
	if err == nil && !slices.EqualFunc(got, f.rows, f.equal) {
		return errors.New("the rows differ")
	}
	return err
}

// save has a peer write a file.
func (r *race) save(name string, write func(io.Writer) error) string {
	var content bytes.Buffer
	path := filepath.Join(r.dir, name)
	r.err = errors.Join(r.err, write(&content), os.WriteFile(path, content.Bytes(), 0o600))
	return path
}

// read compares two readers of a file, which return tables of any representation.
func (f fixture[T]) read(name, path string, own func(string) (any, error), peer string, rival func(string) (any, error)) {
	f.run(task{
		name: name, peer: peer, rows: len(f.rows),
		weft:  func() (any, error) { return own(path) },
		rival: func() (any, error) { return rival(path) },
		check: func(made any) error {
			if structs, ok := made.([]T); ok {
				return f.check(structs, nil)
			}
			return f.check(weft.ReadSource[T](ctx, batch.FromTable(made)))
		},
	})
}

// write compares Weft's writing of data with a peer's.
func (f fixture[T]) write(name, format string, data any, peer string, rival func(io.Writer) error) {
	var output bytes.Buffer
	into := func(write func(io.Writer) error) contestant {
		return func() (any, error) {
			output.Reset()
			return nil, write(&output)
		}
	}
	output.Grow(rowBytes * len(f.rows))
	f.run(task{
		name: name, peer: peer, rows: len(f.rows),
		weft:  into(func(w io.Writer) error { return weft.WriteTo(ctx, w, data, weft.To(format)) }),
		rival: into(rival),
		check: func(any) error { return f.check(weft.ReadFrom[T](ctx, &output, weft.From(format))) },
	})
}

// rowBytes is more than a row of any output takes.
const rowBytes = 128
