package grid_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/format"
	"github.com/weft-data/weft/internal/grid"
	"github.com/weft-data/weft/internal/vector"
)

// sample reads rows that are set apart by a slash, and their cells by a bar.
func sample(text string) grid.Sample {
	s := grid.Sample{Source: "in"}
	for i, row := range strings.Split(text, "/") {
		s.Rows = append(s.Rows, grid.Row{Position: origin{}.Position(i - 1), Cells: strings.Split(row, "|")})
	}
	return s
}

type origin struct{}

func (origin) Position(row int) batch.Position {
	return batch.Position{Source: "in", Row: int64(row + 2)}
}
func (origin) Record(int) json.RawMessage { return nil }
func (origin) Retain()                    {}
func (origin) Release()                   {}

func findHeader(t *testing.T, read format.ReadOptions, text string) (*grid.Options, *grid.Header) {
	t.Helper()
	options, err := grid.NewOptions(read)
	if err != nil {
		t.Fatal(err)
	}
	header, err := options.FindHeader(sample(text), batch.Request{})
	if err != nil {
		t.Fatal(err)
	}
	return options, header
}

func TestFindHeader(t *testing.T) {
	for _, c := range []struct {
		text, names string
		read        format.ReadOptions
		rows        int
		topic       string
	}{
		{text: "a|b/1|2", names: "a b", rows: 1},
		{text: "Sales||/||/a|b|c/1|2|3", names: "a b c", rows: 3, topic: "title"},
		{text: " a |a||a_2/1|2|3|4", names: "a a_3 column_3 a_2", rows: 1, topic: "renamed"},
		{text: "1|x/2|y", names: "1 x", rows: 1, topic: "header"},
		{text: "1|x/2|3", names: "1 x", rows: 1},
		{text: "k|w/|kg/a|1/b|2", names: "k w", rows: 1, topic: "header"},
		{text: "1|x/2|y", read: format.ReadOptions{NoHeader: true}, names: "column_1 column_2"},
		{text: "|s|/k|n|g/1|2|3", read: format.ReadOptions{HeaderRow: "1-2"}, names: "k s n s g", rows: 2},
	} {
		options, header := findHeader(t, c.read, c.text)
		loader := header.NewLoader(nil, origin{}, 0)
		loader.Begin()
		plan, _ := options.Plan(loader.Evidence(), batch.Request{})
		topic := ""
		if notices := plan.Notices(loader.Evidence()); len(notices) > 0 {
			topic = notices[0].Topic
		}
		if names := strings.Join(header.Names, " "); names != c.names || header.Rows != c.rows || topic != c.topic {
			t.Errorf("%s: got %q after %d rows, with the notice %q", c.text, names, header.Rows, topic)
		}
	}
}

// load gives a loader the cells of one column, in blocks of two.
func load(header *grid.Header, plan *grid.Plan, kind grid.Kind, cells ...string) *grid.Loader {
	loader := header.NewLoader(plan, origin{}, len(cells))
	var block grid.Block
	for i, cell := range cells {
		if block.Add(cell, kind); i%2 == 1 || i == len(cells)-1 {
			loader.Load(&block)
			block.Reset()
		}
	}
	return loader
}

func TestTheKindOfACellDecidesHowItIsRead(t *testing.T) {
	for _, c := range []struct {
		kind  grid.Kind
		cells []string
		want  string
	}{
		{grid.Untyped, []string{"1", "", "2.5"}, "float64 1.0 null 2.5"},
		{grid.Untyped, []string{"12E3"}, `string "12E3"`},
		{grid.Number, []string{"12E3"}, "float64 12000.0"},
		{grid.Literal, []string{"1", "", "2"}, `string "1" "" "2"`},
		{grid.Moment, []string{"2026-03-14"}, `date "2026-03-14"`},
	} {
		options, header := findHeader(t, format.ReadOptions{}, "v")
		plan, _ := options.Plan(load(header, nil, c.kind, c.cells...).Evidence(), batch.Request{})
		rows, err := load(header, plan, c.kind, c.cells...).Finish()
		if err != nil {
			t.Fatal(err)
		}
		typ := plan.Schema().Fields()[0].Type
		got := typ.String()
		for row := range c.cells {
			got = fmt.Sprintf("%s %s", got, vector.JSON(typ, rows.Column(0))(nil, row))
		}
		if rows.Release(); got != c.want {
			t.Errorf("%q: got %s, want %s", c.cells, got, c.want)
		}
	}
}

func TestALaterValueOverturnsThePlan(t *testing.T) {
	buffers := vector.Outstanding()
	options, header := findHeader(t, format.ReadOptions{}, "v")
	first := load(header, nil, grid.Untyped, "1", "2").Evidence()
	guess, _ := options.Plan(first, batch.Request{})
	later := load(header, guess, grid.Untyped, "3", "4", "4.5")
	if _, err := later.Finish(); !errors.Is(err, batch.ErrWrongGuess) || vector.Outstanding() != buffers {
		t.Fatalf("got %v, and %d buffers are left", err, vector.Outstanding()-buffers)
	}
	total, _ := options.Merge(first, later.Evidence())
	if settled, _ := options.Plan(total, batch.Request{}); guess.Holds(total) || settled.Schema().String() != "v: float64" {
		t.Errorf("settled on %s", settled.Schema())
	}
}
