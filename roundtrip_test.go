package weft_test

import (
	"errors"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/weft-data/weft"
	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/schema"
	"github.com/weft-data/weft/table"
)

func TestAStructWithFormatsReadsWhatItWrote(t *testing.T) {
	type spelled struct {
		Day   time.Time    `weft:"day,type=date,format=%d.%m.%Y"`
		Local time.Time    `weft:"local,format=%d/%m/%Y %H:%M,tz=Europe/Berlin"`
		Epoch time.Time    `weft:"epoch,format=epoch_ms"`
		Clock table.Time   `weft:"clock,format=%I.%M %p"`
		Days  []table.Date `weft:"days,format=%m/%d/%y"`
	}
	const input = `{"day":"04.03.2026","local":"04/03/2026 10:30","epoch":1772616600005,"clock":"01.15 PM","days":["01/02/26"]}`
	want, err := weft.ReadFrom[spelled](t.Context(), strings.NewReader(input), weft.From("jsonl"))
	if err != nil || !want[0].Local.Equal(time.Date(2026, 3, 4, 9, 30, 0, 0, time.UTC)) {
		t.Fatal(want, err)
	}
	for _, name := range []string{"a.csv", "a.jsonl", "a.parquet", "a.xlsx"} {
		path := filepath.Join(t.TempDir(), name)
		if err := weft.Write(t.Context(), path, want); err != nil {
			t.Fatal(err)
		}
		if got, err := weft.Read[spelled](t.Context(), path); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, %v; want %v", name, got, err, want)
		}
	}
}

func expectNoMisreading[T any](t *testing.T, row T) {
	t.Helper()
	for _, name := range []string{"a.csv", "a.jsonl"} {
		path := filepath.Join(t.TempDir(), name)
		check(t, weft.Write(t.Context(), path, []T{row}))
		_, err := weft.Read[T](t.Context(), path)
		expectError(t, err, "ISO 8601", "weft.Schema")
	}
}

func TestALayoutNeverMisreadsWhatItsStructWrote(t *testing.T) {
	at := time.Date(2026, 3, 4, 5, 6, 7, 0, time.UTC)
	expectNoMisreading(t, struct {
		Day table.Date `weft:"day,format=%Y-%d-%m"`
	}{table.DateOf(at)})
	expectNoMisreading(t, struct {
		Times []time.Time `weft:"times,format=%Y-%d-%m"`
	}{[]time.Time{at}})
	expectNoMisreading(t, struct {
		At time.Time `weft:"at,format=%Y-%m-%dT%H:%M:%SZ,tz=Europe/Berlin"`
	}{at})
	expectNoMisreading(t, struct {
		Clock table.Time `weft:"clock,format=%H:%S:%M"`
	}{table.TimeOf(at)})

	type agreeing struct {
		Day time.Time `weft:"day,format=%Y-%m-%d"`
	}
	path := file(t, "a.csv", "day\n2026-03-04\n")
	expectRead(t, path, []agreeing{{time.Date(2026, 3, 4, 0, 0, 0, 0, time.UTC)}})
	contract := schema.New(schema.Field{Name: "day", Type: schema.Date.Type(), Format: "%Y-%d-%m"})
	expectRead(t, path, []struct{ Day table.Date }{{table.NewDate(2026, 4, 3)}}, weft.Schema(contract))
}

func TestASchemasFormatTakesNoOtherSpelling(t *testing.T) {
	contract := schema.New(schema.Field{Name: "day", Type: schema.Date.Type(), Format: "%d.%m.%Y"})
	_, err := weft.ReadFrom[table.Record](t.Context(), strings.NewReader("day\n2026-03-04\n"), weft.From("csv"), weft.Schema(contract))
	if _, bad := errors.AsType[*batch.BadRow](err); !bad {
		t.Errorf("got %v, want a bad row", err)
	}
}

func TestArrowNullsUnderAFieldThatIsNotNullable(t *testing.T) {
	columns := arrow.NewSchema([]arrow.Field{{Name: "n", Type: arrow.PrimitiveTypes.Int64}}, nil)
	record, _, err := array.RecordFromJSON(memory.DefaultAllocator, columns, strings.NewReader(`[{"n":null},{"n":1}]`))
	if err != nil {
		t.Fatal(err)
	}
	defer record.Release()
	whole := array.NewTableFromRecords(columns, []arrow.RecordBatch{record})
	defer whole.Release()
	for _, data := range []any{record, whole} {
		path := filepath.Join(t.TempDir(), "a.parquet")
		if err := weft.Write(t.Context(), path, data); err != nil {
			t.Fatal(err)
		}
		got, err := weft.Read[map[string]any](t.Context(), path)
		if want := []map[string]any{{"n": nil}, {"n": int64(1)}}; err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%T: got %v, %v", data, got, err)
		}
	}
}
