package weft_test

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
	"uuid"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/google/go-cmp/cmp"

	"github.com/weft-data/weft"
	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/batch/batchtest"
	"github.com/weft-data/weft/connector/files"
	"github.com/weft-data/weft/process"
	"github.com/weft-data/weft/table"
)

func TestMain(m *testing.M) { batchtest.Main(m) }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func file(t *testing.T, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	check(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func expectRead[T any](t *testing.T, path string, want []T, options ...weft.Option) {
	t.Helper()
	got, err := weft.Read[T](t.Context(), path, options...)
	check(t, err)
	if diff := cmp.Diff(want, got, cmp.Exporter(func(reflect.Type) bool { return true })); diff != "" {
		t.Errorf("%s (-want +got):\n%s", filepath.Base(path), diff)
	}
}

func expectError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v, want an error with %s", err, part)
		}
	}
}

func expectCSV(t *testing.T, data any, want string, options ...weft.Option) {
	t.Helper()
	var got bytes.Buffer
	check(t, weft.WriteTo(t.Context(), &got, data, options...))
	if got.String() != want {
		t.Errorf("got %q, want %q", &got, want)
	}
}

var formats = []string{"csv", "tsv.gz", "jsonl", "json", "parquet", "arrow"}

type address struct {
	City  string     `weft:"city"`
	Since *time.Time `weft:"since"`
	Zip   string     `weft:"zip"`
}

type node struct {
	Name string `json:"name"`
	Next *node  `json:"next,omitempty"`
}

type customer struct {
	ID      uint64
	Code    string
	Active  bool
	Score   float32
	Age     *int
	Nick    sql.NullString
	Born    time.Time `weft:"born,type=date"`
	Seen    time.Time
	Wall    table.DateTime
	Clock   table.Time
	Wait    time.Duration
	Balance table.Decimal
	Price   float64 `weft:"price,type=decimal(12,2)"`
	Key     uuid.UUID
	Host    netip.Addr
	Photo   []byte
	Tags    []string
	Sizes   map[string]int
	Home    *address
	Raw     json.RawMessage
	Chain   node `weft:"chain,type=json"`
}

func TestStructsSurviveEveryFormat(t *testing.T) {
	at := time.Date(2026, 3, 14, 9, 30, 0, 123456789, time.UTC)
	want := []customer{{
		ID: 1<<64 - 1, Code: "007", Active: true, Score: 0.1, Age: new(0), Nick: sql.NullString{Valid: true},
		Born: table.DateOf(at).Time(), Seen: at, Wall: table.DateTimeOf(at), Clock: table.TimeOf(at), Wait: 90*time.Minute + 1,
		Balance: table.NewDecimal(440000000000000007, 2), Price: 19.99, Key: uuid.UUID{1}, Host: netip.MustParseAddr("192.0.2.1"),
		Photo: []byte{0xFF}, Tags: []string{"a", ""}, Sizes: map[string]int{"s": 1}, Home: &address{"Oslo", &at, "0150"},
		Raw: json.RawMessage(`{"a":1.50}`), Chain: node{"a", &node{Name: "b"}},
	}, {
		Seen: at, Balance: table.NewDecimal(-1, 2), Photo: []byte{}, Tags: []string{}, Sizes: map[string]int{}, Home: &address{},
	}, {
		Code: "NA", Seen: at, Balance: table.NewDecimal(1, 2),
	}}
	for _, format := range formats {
		t.Run(format, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "customers."+format)
			check(t, weft.Write(t.Context(), path, want))
			var report weft.Report
			if expectRead(t, path, want, weft.ReportTo(&report)); len(report.Notices) > 0 {
				t.Errorf("clean input got %v", report.Notices)
			}
		})
	}
}

func TestNowAndTheZeroTimeLoseNothing(t *testing.T) {
	type event struct{ At time.Time }
	now := time.Now().Truncate(time.Microsecond).Add(1)
	for _, format := range formats {
		for name, want := range map[string][]event{"timestamp(ns)": {{now}}, "timestamp": {{}}, "string": {{now}, {}}} {
			path := filepath.Join(t.TempDir(), "events."+format)
			var report weft.Report
			check(t, weft.Write(t.Context(), path, want, weft.ReportTo(&report)))
			if report.Schema.String() != "At: "+name || (len(report.Notices) == 1) != (name == "string") {
				t.Errorf("%v is written as %s, with %v", want, report.Schema, report.Notices)
			}
			expectRead(t, path, want)
		}
	}
}

func TestTimeFieldsTakeTimesAsPeopleWriteThem(t *testing.T) {
	type row struct {
		Day    time.Time `weft:"day"`
		Plain  time.Time `weft:"plain"`
		Berlin time.Time `weft:"berlin,tz=Europe/Berlin"`
		US     time.Time `weft:"us,format=%m/%d/%Y"`
		Epoch  time.Time `weft:"epoch,format=epoch_s"`
	}
	day := time.Date(2026, 3, 4, 0, 0, 0, 0, time.UTC)
	var report weft.Report
	expectRead(t, file(t, "a.csv", "day,plain,berlin,us,epoch\n2026-03-04,2026-03-04 00:00,2026-03-04 01:00,03/04/2026,1772582400\n"),
		[]row{{day, day, day, day, day}}, weft.ReportTo(&report))
	if len(report.Notices) != 1 || report.Notices[0].Column != "plain" {
		t.Errorf("the notices are %v", report.Notices)
	}
	path := filepath.Join(t.TempDir(), "b.parquet")
	check(t, weft.Write(t.Context(), path, []row{{day, day, day, day, day}}))
	expectRead(t, path, []row{{day, day, day, day, day}})

	type dated struct {
		Day time.Time `weft:"day,type=date"`
	}
	expectCSV(t, []dated{{time.Date(2026, 3, 4, 0, 0, 0, 0, time.FixedZone("", 9*3600))}}, "day\n2026-03-04\n")
	expectError(t, weft.WriteTo(t.Context(), io.Discard, []dated{{day.Add(time.Hour)}}), `column "day"`, "truncate")
}

type item struct {
	Code  string `weft:"code"`
	Count int8   `weft:"count"`
}

func TestReadNeverInventsAZero(t *testing.T) {
	for content, parts := range map[string][]string{
		"code,amount\na,1\n":        {`"count" is missing`, `"amount"`},
		"code,count\na,1\nb,\n":     {"a.csv, line 3", `column "count"`, "pointer"},
		"code,count\na,1\nb,300\n":  {"line 3", `"300"`, "int8"},
		"code,count\na,1\nb,2.75\n": {"line 3", "2.75"},
	} {
		got, err := weft.Read[item](t.Context(), file(t, "a.csv", content))
		if expectError(t, err, parts...); got != nil {
			t.Errorf("got %v beside an error", got)
		}
	}
	_, err := weft.Read[item](t.Context(), file(t, "a.jsonl", "{}\n"))
	expectError(t, err, "missing")
	_, err = weft.Read[int](t.Context(), file(t, "a.csv", "a\n1\n"))
	expectError(t, err, "not int")
	_, err = weft.Read[item](t.Context(), filepath.Join(t.TempDir(), "none.csv"))
	if !errors.Is(err, os.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}

func TestStructReadsTheColumnsThatItNames(t *testing.T) {
	type row struct {
		Code string
		Land string    `weft:"land,default=DE"`
		Day  time.Time `weft:"day,default=1970-01-02"`
		Note *string   `weft:"note,optional"`
	}
	expectRead(t, file(t, "a.csv", "other;CODE\nx;007\n"), []*row{{"007", "DE", time.Unix(86400, 0), nil}})
	expectRead(t, file(t, "a.csv", "code,count\n"), []item{})
	expectRead(t, file(t, "a.json", "[]"), []item{})
	expectRead(t, file(t, "a.jsonl", `{"a":{"b":[1]}}`+"\n"+`{"c":"2026-03-14"}`), []map[string]any{
		{"a": map[string]any{"b": []any{int64(1)}}, "c": nil}, {"a": nil, "c": table.NewDate(2026, 3, 14)},
	})
}

func TestNestedStructsReadTheFieldsThatTheyName(t *testing.T) {
	type inner struct{ Label string }
	type row struct {
		One  inner
		Many []inner
		Keys map[string]inner
	}
	const value = `{"label":"2026-03-14","other":1}`
	want := []row{{inner{"2026-03-14"}, []inner{{"2026-03-14"}}, map[string]inner{"k": {"2026-03-14"}}}}
	path, cells := file(t, "a.jsonl", `{"one":`+value+`,"many":[`+value+`],"keys":{"k":`+value+`}}`), filepath.Join(t.TempDir(), "a.csv")
	expectRead(t, path, want)
	expectRead(t, path, want, weft.Select("one", "many", "keys"))
	check(t, weft.Copy(t.Context(), path, cells))
	expectRead(t, cells, want)
}

func TestLooseFieldsGetWhatTheInputHad(t *testing.T) {
	type document map[string]any
	type row struct {
		Mixed any
		Keys  document
		Days  map[string]time.Time
	}
	day := time.Unix(86400, 0)
	want := []row{{int64(5), document{"a": 1.5}, map[string]time.Time{"a": day}}, {"5", document{"b": nil}, map[string]time.Time{"b": day}}}
	path := file(t, "a.jsonl", `{"mixed":5,"keys":{"a":1.5},"days":{"a":"1970-01-02"}}`+"\n"+`{"mixed":"5","keys":{"b":null},"days":{"b":"1970-01-02"}}`)
	expectRead(t, path, want)
	expectRead(t, path, []document{{"mixed": table.JSON("5")}}, weft.Select("mixed"), weft.Limit(1))
}

func TestOtherKindsNeedReconcile(t *testing.T) {
	for _, format := range []string{"parquet", "jsonl"} {
		path := filepath.Join(t.TempDir(), "a."+format)
		check(t, weft.Write(t.Context(), path, []map[string]any{{"code": 12, "count": 3.0}}))
		_, err := weft.Read[item](t.Context(), path)
		expectError(t, err, "reconcile")
		expectRead(t, path, []item{{"12", 3}}, weft.Reconcile())
	}
}

func TestLateSurpriseRestartsARead(t *testing.T) {
	const rows = 3000
	path := file(t, "a.csv", "v\n"+strings.Repeat("1\n", rows)+"n7\n")
	want := append(slices.Repeat([]map[string]any{{"v": "1"}}, rows), map[string]any{"v": "n7"})
	small := weft.Reading(weft.ReadOptions{ChunkBytes: 256})
	expectRead(t, path, want, small)
	var got []map[string]any
	for row, err := range weft.Scan[map[string]any](t.Context(), path, small) {
		check(t, err)
		got = append(got, row)
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("Scan gives %d rows", len(got))
	}
}

func manyItems(rows int) (text string, items []item) {
	var csv strings.Builder
	csv.WriteString("code,count\n")
	for i := range rows {
		items = append(items, item{fmt.Sprint("c", i), int8(i)})
		fmt.Fprintf(&csv, "c%d,%d\n", i, int8(i))
	}
	return csv.String(), items
}

func TestScannedStringsOutliveTheirBatch(t *testing.T) {
	text, want := manyItems(20_000)
	var got []item
	for row, err := range weft.ScanFrom[item](t.Context(), strings.NewReader(text), weft.From("csv"), weft.Reading(weft.ReadOptions{ChunkBytes: 4096})) {
		check(t, err)
		got = append(got, row)
	}
	if !slices.Equal(got, want) {
		t.Error("the rows differ")
	}
}

func TestLeavingAScan(t *testing.T) {
	text, _ := manyItems(20_000)
	rows := weft.Scan[item](t.Context(), file(t, "a.csv", text+"z,bad\n"), weft.Reading(weft.ReadOptions{ChunkBytes: 4096}))
	for _, err := range rows {
		check(t, err)
		break
	}
	var last error
	for _, err := range rows {
		last = err
	}
	if bad, ok := errors.AsType[*batch.BadRow](last); !ok || bad.Line != 20_002 {
		t.Errorf("got %v", last)
	}
	defer func() {
		if got := recover(); got != "mine" {
			t.Errorf("recovered %v", got)
		}
	}()
	for _, err := range rows {
		check(t, err)
		panic("mine")
	}
}

func TestRejectsAddUp(t *testing.T) {
	type row struct {
		Host netip.Addr
		N    int
	}
	path, rejects := file(t, "a.csv", "host,n\n::1,1\nnowhere,2\n::1,x\n::1,\n::1,5\n::1,6\n"), filepath.Join(t.TempDir(), "r.jsonl")
	var report weft.Report
	expectRead(t, path, []row{{netip.IPv6Loopback(), 1}, {netip.IPv6Loopback(), 5}},
		weft.Rejects(rejects), weft.ReportTo(&report), weft.Where("n is null or n < 6"))
	if got := fmt.Sprint(report.RowsRead, report.RowsWritten, report.RowsRejected, report.RowsFiltered); got != "6 2 3 1" {
		t.Errorf("the counts are %s", got)
	}
	expectRead(t, rejects, []struct{ Line int }{{3}, {4}, {5}})
	_, err := weft.Read[row](t.Context(), path, weft.Rejects(""), weft.MaxRejects("2"))
	expectError(t, err, "--max-rejects")
}

func TestFailedWriteKeepsTheOldFile(t *testing.T) {
	path, broken := file(t, "a.csv", "old\n"), errors.New("broken")
	err := weft.Write(t.Context(), path, func(yield func(item, error) bool) {
		for range 50_000 {
			if !yield(item{}, nil) {
				return
			}
		}
		yield(item{}, broken)
	})
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if !errors.Is(err, broken) || !errors.Is(weft.Write(ended, path, []item{{}}), context.Canceled) {
		t.Errorf("got %v", err)
	}
	content, _ := os.ReadFile(path)
	if left, _ := os.ReadDir(filepath.Dir(path)); string(content) != "old\n" || len(left) != 1 {
		t.Errorf("the directory has %v, and the file %q", left, content)
	}
}

func TestCopyShapesInAFixedOrder(t *testing.T) {
	var got bytes.Buffer
	check(t, weft.CopyStream(t.Context(), strings.NewReader("Zip Code|n\n1|1\n2|2\n3|3\n"), &got,
		weft.Limit(1), weft.Select("zip_code"), weft.Where("n > 1"), weft.Type("zip_code", "string"),
		weft.Process(process.Normalize{SnakeCase: true}), weft.From("csv"), weft.To("jsonl"), weft.Threads(1)))
	if got.String() != `{"zip_code":"2"}`+"\n" {
		t.Errorf("got %q", &got)
	}
}

func TestDatasets(t *testing.T) {
	type visit struct {
		At time.Time
		N  int
	}
	day := func(d, n int) visit { return visit{time.Date(2026, 3, d, 12, 0, 0, 0, time.UTC), n} }
	dir, daily := filepath.Join(t.TempDir(), "visits"), weft.Partition("At:day", "")
	check(t, weft.Write(t.Context(), dir, []visit{day(1, 1), day(2, 2)}, daily))
	expectError(t, weft.Write(t.Context(), dir, []visit{day(2, 3)}), "--mode")
	check(t, weft.Transfer(t.Context(), batch.FromTable([]visit{day(2, 4)}), weft.Path(dir), daily, weft.Window("2026-03-02")))
	expectRead(t, dir, []visit{day(1, 1), day(2, 4)})
	expectRead(t, dir, []visit{day(2, 4)}, daily, weft.Window("2026-03-02"))
	if err := weft.Copy(t.Context(), dir, filepath.Join(dir, "all.csv")); !errors.Is(err, files.ErrRefused) {
		t.Errorf("a copy into its own source gives %v", err)
	}
	record, err := batch.Collect(t.Context(), weft.Path(dir))
	check(t, err)
	defer record.Release()
	expectCSV(t, record, "N\n1\n4\n", weft.Select("N"))
}

func TestMistakesAreRefusedBeforeAnyWrite(t *testing.T) {
	source := file(t, "a.csv", "k\n1\n")
	t.Chdir(filepath.Dir(source))
	for want, err := range map[string]error{
		"same as the source":      weft.Copy(t.Context(), source, "./a.csv"),
		"same file as the source": weft.Copy(t.Context(), "*.csv", "b.json", weft.Rejects("a.csv")),
		"same as the destination": weft.Copy(t.Context(), source, "b.jsonl", weft.Rejects("b.jsonl")),
		"s3:// URL":               weft.Copy(t.Context(), source, "s3://bucket/b.csv"),
		"parquet":                 weft.Copy(t.Context(), source, "b.xyz"),
		`did you mean int64`:      weft.Copy(t.Context(), source, "b.csv", weft.Type("k", "integer")),
		"option Partition":        weft.Copy(t.Context(), source, "b.csv", weft.Window("2026")),
		"option Rejects":          weft.Copy(t.Context(), source, "b.csv", weft.MaxRejects("1")),
		`"merge"`:                 weft.Copy(t.Context(), source, "b.csv", weft.Mode("merge")),
		"type int":                weft.Write(t.Context(), "b.csv", 3),
	} {
		expectError(t, err, want)
	}
	if left, _ := os.ReadDir("."); len(left) != 1 {
		t.Errorf("the directory has %v", left)
	}
}

func TestCountsUnderALimitDoNotDependOnTheBatches(t *testing.T) {
	type row struct {
		N    int
		Text string
	}
	rows := make([]row, 1000)
	for i := range rows {
		if rows[i].N = i % 10; i%50 == 8 {
			rows[i].Text = "\xff"
		}
	}
	for _, size := range []int{1, 7, 100, 1000} {
		for limit, want := range map[int64][3]int64{0: {0, 0, 0}, 1: {3, 2, 0}, 20: {53, 32, 1}, 2000: {1000, 600, 20}} {
			var report weft.Report
			_, err := weft.ReadSource[row](t.Context(), batch.Converter{BatchRows: size}.Source(rows),
				weft.Where("N >= 2"), weft.Where("N not in (3, 5, 6, 9)"), weft.Limit(limit), weft.Rejects(""), weft.ReportTo(&report))
			if got := [3]int64{report.RowsRead, report.RowsFiltered, report.RowsRejected}; err != nil || got != want {
				t.Errorf("limit %d in batches of %d: read, filtered and rejected are %v, %v; want %v", limit, size, got, err, want)
			}
		}
	}
}

func TestNilArgumentsDoNotPanic(t *testing.T) {
	path := file(t, "a.csv", "k\n1\n")
	expectRead(t, path, []struct{ K int }{{1}}, nil)
	for want, err := range map[string]error{
		"processor is nil": weft.Copy(t.Context(), path, path+".json", weft.Process(nil)),
		"source is nil":    weft.Transfer(t.Context(), nil, weft.Path(path)),
		"sink is nil":      weft.Transfer(t.Context(), weft.Path(path), nil),
		"reader is nil":    weft.CopyStream(t.Context(), nil, io.Discard, weft.From("csv")),
		"writer is nil":    weft.WriteTo(t.Context(), nil, []struct{ K int }{{1}}),
		"table.Table":      weft.Write(t.Context(), path, table.Table{}),
	} {
		expectError(t, err, want)
	}
}

func TestReadTableKeepsEveryBatchOfTheLastAttempt(t *testing.T) {
	const rows = 300_000
	var text strings.Builder
	text.WriteString("n,text,list\n")
	for i := range rows {
		fmt.Fprintf(&text, "%d,t%d,[%d]\n", i, i, i)
	}
	read, err := weft.ReadTable(t.Context(), file(t, "a.csv", text.String()+"0.5,,\n"), weft.Type("list", "list<int64>"))
	check(t, err)
	if chunks := read.Data().(arrow.Table).Column(0).Data().Chunks(); len(chunks) < 2 {
		t.Fatalf("the table has %d chunks", len(chunks))
	}
	frame, err := read.Frame()
	check(t, err)
	for row, want := range map[int]string{
		0:        `{"n":0.0,"text":"t0","list":[0]}`,
		rows - 1: `{"n":299999.0,"text":"t299999","list":[299999]}`,
		rows:     `{"n":0.5,"text":null,"list":null}`,
	} {
		if got := frame.Row(row).Record().String(); got != want || frame.Len() != rows+1 {
			t.Errorf("row %d of %d is %s, want %s", row, frame.Len(), got, want)
		}
	}
	empty, err := weft.ReadTableFrom(t.Context(), strings.NewReader("a,b\n"), weft.From("csv"))
	check(t, err)
	expectCSV(t, empty, "a,b\n")
	first, err := weft.ReadTableSource(t.Context(), batch.FromTable(read), weft.Select("text"), weft.Limit(2))
	check(t, err)
	expectCSV(t, first, "text\nt0\nt1\n")
}

func TestAFieldInAnotherStyleIsPointedOut(t *testing.T) {
	path := file(t, "a.jsonl", `{"temp_max":1,"users":[{"id":1,"site_admin":true}]}`)
	_, err := weft.Read[struct{ TempMax int }](t.Context(), path)
	expectError(t, err, `weft:"temp_max"`)

	type user struct {
		ID        int
		SiteAdmin *bool
		Nickname  *string `weft:",optional"`
	}
	var report weft.Report
	expectRead(t, path, []struct{ Users []user }{{[]user{{ID: 1}}}}, weft.ReportTo(&report))
	if n := report.Notices; len(n) != 1 || n[0].Column != "Users.SiteAdmin" || !strings.Contains(n[0].Message, `weft:"site_admin"`) {
		t.Errorf("the notices are %v", n)
	}
}
