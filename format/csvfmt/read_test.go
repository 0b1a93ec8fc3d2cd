package csvfmt_test

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/batch/batchtest"
	"github.com/weft-data/weft/format"
	"github.com/weft-data/weft/format/csvfmt"
	"github.com/weft-data/weft/internal/parallel"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// reading is everything that a reader says about its inputs.
type reading struct {
	Schema   string
	Rows     []string // as JSON objects
	Lines    []int64
	Records  []string
	Rejected []string
	Filtered int64
	Notices  []string
	Error    string
}

// read reads the files a.csv, b.csv and so on as a run does: again if the guess was wrong.
func read(ctx context.Context, options format.ReadOptions, request batch.Request, files ...string) (r reading) {
	var inputs []batch.Input
	for i, text := range files {
		inputs = append(inputs, batchtest.Input(fmt.Sprintf("%c.csv", 'a'+i), []byte(text)))
	}
	reader, err := csvfmt.NewReader(options)
	if err != nil {
		return reading{Error: err.Error()}
	}
	ctx = batch.WithNotices(ctx, func(n batch.Notice) { r.Notices = append(r.Notices, n.Message) })
	stream, err := reader.(batch.MultiReader).ReadAll(ctx, inputs, request)
	for err == nil {
		err = r.drain(stream)
		previous := stream
		wrong := errors.Is(err, batch.ErrWrongGuess)
		if wrong {
			r = reading{}
			stream, err = stream.Settle(ctx)
		}
		if previous.Close(); !wrong {
			break
		}
	}
	if err != nil {
		return reading{Error: err.Error()}
	}
	return r
}

func (r *reading) drain(stream batch.Stream) error {
	r.Schema = stream.Schema().String()
	for b, err := range stream.Batches() {
		if err != nil {
			return err
		}
		for row := range int(b.NumRows()) {
			r.Rows = append(r.Rows, string(vector.RecordJSON(stream.Schema(), b.RecordBatch, row)))
			r.Lines, r.Records = append(r.Lines, b.Origin.Position(row).Line), append(r.Records, string(b.Origin.Record(row)))
		}
		for _, bad := range b.Rejected {
			r.Rejected = append(r.Rejected, fmt.Sprintf("%v %s", &bad, bad.Record))
		}
		r.Filtered += b.Filtered
	}
	return nil
}

// readEveryWay checks that neither chunk size, threads nor settling first changes
// the result, and that no buffer is lost.
func readEveryWay(t *testing.T, options format.ReadOptions, request batch.Request, files ...string) reading {
	t.Helper()
	before := vector.Outstanding()
	want := read(t.Context(), options, request, files...)
	for i, size := range []int{1, 13, 200, 70_000} {
		if len(files[0]) > 2000*size {
			continue
		}
		options.ChunkBytes, request.Settled = size, i == 1
		if got := read(parallel.WithThreads(t.Context(), 1+i), options, request, files...); !reflect.DeepEqual(want, got) {
			t.Fatalf("%.2000q reads otherwise in chunks of %d:\n%s", files, size, cmp.Diff(want, got))
		}
	}
	if lost := vector.Outstanding() - before; lost != 0 {
		t.Fatalf("%.2000q lost %d buffers", files, lost)
	}
	return want
}

type readCase struct {
	name    string
	text    string
	more    []string // further files
	options format.ReadOptions
	request batch.Request
	rows    string   // JSON objects, with ' for " and a space between them
	types   string   // checked if given
	says    []string // parts of the error, the bad rows and the notices; none means silence
}

func declared(t *testing.T, columns string) []schema.Field {
	t.Helper()
	typ, err := schema.ParseType("struct<" + columns + ">")
	if err != nil {
		t.Fatal(err)
	}
	return typ.Fields
}

func runCases(t *testing.T, cases []readCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			got := readEveryWay(t, c.options, c.request, append([]string{c.text}, c.more...)...)
			if rows := strings.Join(got.Rows, " "); rows != strings.ReplaceAll(c.rows, "'", `"`) {
				t.Errorf("got  %s\nwant %s", rows, c.rows)
			}
			if c.types != "" && got.Schema != c.types {
				t.Errorf("got the types %s, want %s", got.Schema, c.types)
			}
			said := strings.Join(slices.Concat(got.Rejected, got.Notices), "\n") + got.Error
			if len(c.says) == 0 && said != "" || slices.ContainsFunc(c.says, func(part string) bool { return !strings.Contains(said, part) }) {
				t.Errorf("said %s\nwant %q", said, c.says)
			}
		})
	}
}
