package weft_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weft-data/weft"
	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/connector/memstore"
	"github.com/weft-data/weft/schema"
	"github.com/weft-data/weft/table"
)

func TestWritingSetsTheDelimiter(t *testing.T) {
	price, err := table.ParseDecimal("-12.50")
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	rows := []map[string]any{{"id": 1, "price": price}}
	err = weft.WriteTo(t.Context(), &out, rows, weft.To("csv"), weft.Writing(weft.WriteOptions{Delimiter: ";"}))
	if want := "id;price\n1;-12.50\n"; err != nil || out.String() != want {
		t.Errorf("got %q (%v), want %q", out.String(), err, want)
	}
}

func TestOptionsConsentToChangingADestination(t *testing.T) {
	type row = map[string]any
	for name, c := range map[string]struct {
		rows    []row
		consent weft.Option
		want    string
	}{
		"Widen":      {[]row{{"n": 0.5}}, weft.Widen(), "[map[n:0.5]]"},
		"AllowEmpty": {[]row{}, weft.AllowEmpty(), "[]"},
	} {
		store := new(memstore.Store)
		write := func(rows []row, options ...weft.Option) error {
			return weft.Transfer(t.Context(), batch.FromTable(rows), store, options...)
		}
		mode := weft.Mode(batch.Replace)
		if err := write([]row{{"n": 1}}); err != nil {
			t.Fatal(err)
		}
		if write(c.rows, mode) == nil {
			t.Errorf("the write passed without %s", name)
		}
		if err := write(c.rows, mode, c.consent); err != nil {
			t.Fatalf("with %s: %v", name, err)
		}
		var stored []row
		for r, err := range weft.ScanSource[row](t.Context(), store) {
			if err != nil {
				t.Fatal(err)
			}
			stored = append(stored, r)
		}
		if got := fmt.Sprint(stored); got != c.want {
			t.Errorf("with %s the store holds %s, want %s", name, got, c.want)
		}
	}
}

func TestExtraKeepsWhatTheSchemaLacks(t *testing.T) {
	contract, err := schema.Of[struct {
		A int64 `weft:"a"`
	}]()
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	err = weft.CopyStream(t.Context(), strings.NewReader("a,b\n1,x\n"), &out, weft.From("csv"), weft.To("csv"), weft.Schema(contract), weft.Extra(batch.KeepExtra))
	if want := "a,b\n1,x\n"; err != nil || out.String() != want {
		t.Errorf("got %q (%v), want %q", out.String(), err, want)
	}
}
