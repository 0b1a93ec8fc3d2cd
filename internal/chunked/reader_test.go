package chunked_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/batch/batchtest"
	"github.com/weft-data/weft/internal/chunked"
	"github.com/weft-data/weft/internal/parallel"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// digits is a format in which each digit is a chunk. Its evidence is the greatest
// digit, and its plan is a column named after that. A 0 is a heavy chunk.
type digits struct {
	passes  atomic.Int32
	held    atomic.Int32 // chunks that were cut and not released
	heavy   atomic.Bool  // a heavy chunk is among them
	crowded atomic.Bool  // another was cut meanwhile
}

type greatest byte

func (g greatest) Schema() schema.Schema {
	return schema.New(schema.Field{Name: string(g), Type: schema.Int64.Type()})
}
func (g greatest) Holds(e byte) bool { return byte(g) == e }
func (greatest) Final() bool         { return false }
func (greatest) Notices(e byte) []batch.Notice {
	return []batch.Notice{{Message: "up to " + string(e)}}
}

func (*digits) Merge(total, later byte) (byte, error)          { return max(total, later), nil }
func (*digits) Plan(e byte, _ batch.Request) (greatest, error) { return greatest(e), nil }

func (d *digits) Split(ctx context.Context, in batch.Input, _ batch.Request) (chunked.Splitter[byte, greatest], error) {
	text, err := in.Open(ctx)
	d.passes.Add(1)
	return splitter{d, text}, err
}

type splitter struct {
	*digits
	io.ReadCloser
}

func (s splitter) Next() (chunked.Chunk[byte, greatest], error) {
	var digit [1]byte
	if _, err := io.ReadFull(s, digit[:]); err != nil {
		return nil, err
	}
	if digit[0] == '!' {
		return nil, io.ErrUnexpectedEOF
	}
	if s.held.Add(1); s.heavy.Swap(digit[0] == '0') {
		s.crowded.Store(true)
	}
	return chunk{s.digits, digit[0]}, nil
}

type chunk struct {
	*digits
	digit byte
}

func (c chunk) Survey() (byte, error) { return c.digit, nil }

func (c chunk) Parse(plan greatest) (batch.Batch, byte, error) {
	if c.digit > byte(plan) {
		return batch.Batch{}, c.digit, batch.ErrWrongGuess
	}
	column := vector.NewColumn(schema.Int64.Type(), 1)
	vector.Append(column, int64(c.digit))
	return batch.Batch{RecordBatch: vector.FinishRecord(vector.ArrowSchema(plan.Schema()), []*vector.Column{column}, 1)}, c.digit, nil
}

func (c chunk) Size() int {
	if c.digit == '0' {
		return chunked.HeavyBytes
	}
	return 1
}

func (c chunk) Release() {
	if c.held.Add(-1); c.digit == '0' {
		c.heavy.Store(false)
	}
}

// read returns the column's name, the rows and the notices of the attempt that counts.
func (d *digits) read(t *testing.T, request batch.Request, texts ...string) (string, error) {
	t.Helper()
	var inputs []batch.Input
	for _, text := range texts {
		inputs = append(inputs, batchtest.Input("in", []byte(text)))
	}
	var notices []string
	ctx := batch.WithNotices(parallel.WithThreads(t.Context(), 4), func(n batch.Notice) { notices = append(notices, n.Message) })
	buffers := vector.Outstanding()
	stream, err := chunked.NewReader(d).ReadAll(ctx, inputs, request)
	if err != nil {
		t.Fatal(err)
	}
	rows, err := drain(stream)
	if errors.Is(err, batch.ErrWrongGuess) {
		if stream, err = stream.Settle(ctx); err != nil {
			t.Fatal(err)
		}
		rows, err = drain(stream)
	}
	if d.held.Load() != 0 || vector.Outstanding() != buffers {
		t.Errorf("%q left %d chunks and %d buffers", texts, d.held.Load(), vector.Outstanding()-buffers)
	}
	return fmt.Sprint(stream.Schema().Names(), " ", rows, " ", notices), err
}

func drain(stream batch.Stream) (digits string, _ error) {
	defer stream.Close()
	for rows, err := range stream.Batches() {
		if err != nil {
			return digits, err
		}
		digits += string(rune(vector.Values[int64](rows.Column(0))[0]))
	}
	return digits, nil
}

func TestASecondPassOnlyWhenTheGuessFails(t *testing.T) {
	for _, c := range []struct {
		texts   []string
		settled bool
		passes  int // over each input
	}{
		{texts: []string{"5"}, passes: 1},
		{texts: []string{"5"}, settled: true, passes: 1},
		{texts: []string{"51234", "4321"}, passes: 1},
		{texts: []string{"11111", "1117"}, passes: 2},
		{texts: []string{"1171111111111"}, passes: 2},
		{texts: []string{"1117"}, settled: true, passes: 3}, // the first reads two chunks
	} {
		var d digits
		all := strings.Join(c.texts, "")
		most := slices.Max([]byte(all))
		got, err := d.read(t, batch.Request{Settled: c.settled}, c.texts...)
		if want := fmt.Sprintf("[%c] %s [up to %c]", most, all, most); got != want || err != nil {
			t.Errorf("%q: got %s, %v; want %s", c.texts, got, err, want)
		}
		if passes := int(d.passes.Load()); passes != c.passes*len(c.texts) {
			t.Errorf("%q: inputs were opened %d times", c.texts, passes)
		}
	}
}

func TestACutOffInputIsAnError(t *testing.T) {
	if got, err := new(digits).read(t, batch.Request{}, "5111!"); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestNothingIsReadBesideAHeavyChunk(t *testing.T) {
	var d digits
	const text = "5110110011011110"
	if got, err := d.read(t, batch.Request{}, text); !strings.Contains(got, text) || err != nil || d.crowded.Load() {
		t.Errorf("got %s, %v; crowded: %t", got, err, d.crowded.Load())
	}
}
