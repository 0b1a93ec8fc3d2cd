package jsonfmt

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/batch/batchtest"
	"github.com/weft-data/weft/format"
	"github.com/weft-data/weft/internal/parallel"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// reading is a way to read a text.
type reading struct {
	dialect dialect
	options format.ReadOptions
	request batch.Request
}

// result is all that a reading gives.
type result struct {
	Schema   string
	Rows     []string
	Places   []batch.Position
	Rejected []batch.BadRow
	Notices  []string
	Err      string
}

// once reads as a run does: under a guess first, and again if that was wrong.
func (r reading) once(t testing.TB, threads int, texts ...string) (got result) {
	ctx := batch.WithNotices(parallel.WithThreads(context.Background(), threads), func(n batch.Notice) {
		got.Notices = append(got.Notices, n.Message)
	})
	reader, err := r.dialect.newReader(r.options)
	if err != nil {
		t.Fatal(err)
	}
	var inputs []batch.Input
	for i, text := range texts {
		inputs = append(inputs, batchtest.Input("in"+strings.Repeat("+", i), []byte(text)))
	}
	stream, err := reader.(batch.MultiReader).ReadAll(ctx, inputs, r.request)
	for err == nil {
		err = got.collect(stream)
		guess := stream
		again := errors.Is(err, batch.ErrWrongGuess)
		if again {
			got = result{}
			stream, err = guess.Settle(ctx)
		}
		if err := guess.Close(); err != nil {
			t.Fatal(err)
		}
		if !again {
			break
		}
	}
	if err != nil {
		return result{Err: err.Error()}
	}
	return got
}

func (r *result) collect(stream batch.Stream) error {
	r.Schema = stream.Schema().String()
	for rows, err := range stream.Batches() {
		if err != nil {
			return err
		}
		for row := range int(rows.NumRows()) {
			r.Rows = append(r.Rows, string(vector.RecordJSON(stream.Schema(), rows, row)))
			r.Places = append(r.Places, rows.Origin.Position(row))
		}
		r.Rejected = append(r.Rejected, rows.Rejected...)
	}
	return nil
}

// read checks that chunk size, threads and guessing change nothing, and that no
// buffer is left over.
func (r reading) read(t testing.TB, texts ...string) result {
	t.Helper()
	buffers := vector.Outstanding()
	want := r.once(t, 1, texts...)
	for i, size := range []int{1, 37, 900} {
		r.options.ChunkBytes, r.request.Settled = size+len(texts[0])/200, i == 1
		if got := r.once(t, i+1, texts...); !reflect.DeepEqual(want, got) { // cmp would take most of a fuzzer's time
			t.Fatalf("%.200q in chunks of %d bytes:\n%s", texts, r.options.ChunkBytes, cmp.Diff(want, got))
		}
	}
	if left := vector.Outstanding() - buffers; left != 0 {
		t.Fatalf("%d buffers were not freed", left)
	}
	return want
}

// declare reads pairs of a name and a type.
func declare(pairs ...string) (fields []schema.Field) {
	for i := 0; i < len(pairs); i += 2 {
		t, err := schema.ParseType(pairs[i+1])
		if err != nil {
			panic(fmt.Sprint("bad test: ", err))
		}
		fields = append(fields, schema.Field{Name: pairs[i], Type: t})
	}
	return fields
}
