package partition

import (
	"fmt"
	"testing"
	"time"

	"github.com/weft-data/weft/table"
)

type event struct {
	At *time.Time `weft:"at"`
	N  int        `weft:"n"`
}

func TestSliceKeepsTheType(t *testing.T) {
	at := func(hour int) *time.Time { return new(time.Date(2026, 3, 1, hour, 0, 0, 0, time.UTC)) }
	events := []event{{at(14), 1}, {at(15), 2}, {nil, 3}, {at(38), 4}}
	pieces, err := Slice(events, mustScheme(t, "at:day", "Asia/Tokyo"), keys("2026-03-01", "2026-03-02", "2026-03-03"))
	if err != nil {
		t.Fatal(err)
	}
	got := map[string][]int{}
	for _, piece := range pieces {
		got[piece.Key.Text] = nil
		for _, e := range piece.Data.([]event) {
			got[piece.Key.Text] = append(got[piece.Key.Text], e.N)
		}
	}
	if want := "map[2026-03-01:[1] 2026-03-02:[2 4] 2026-03-03:[]]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestSliceByValue(t *testing.T) {
	rows := []map[string]any{{"p": 3}, {"p": "3"}, {"p": nil}, {"p": 4}}
	pieces, err := Slice(rows, Scheme{Column: "p"}, Window{{Text: "3"}, {Null: true}})
	if got := fmt.Sprint(pieces); err != nil || got != "[{3 [map[p:3] map[p:3]]} {"+NullName+" [map[p:<nil>]]}]" {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestSliceOfDatesWhereMidnightIsSkipped(t *testing.T) {
	const november4 = table.Date(17839)
	rows := []map[string]any{{"at": november4 - 1}, {"at": november4}}
	pieces, err := Slice(rows, mustScheme(t, "at:day", "America/Sao_Paulo"), keys("2018-11-03", "2018-11-04"))
	if got := fmt.Sprint(pieces); err != nil || got != "[{2018-11-03 [map[at:2018-11-03]]} {2018-11-04 [map[at:2018-11-04]]}]" {
		t.Errorf("got %s, %v", got, err)
	}
}
