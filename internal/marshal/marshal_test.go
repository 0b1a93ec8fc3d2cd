package marshal_test

import (
	"database/sql"
	"fmt"
	"math/rand"
	"net/netip"
	"reflect"
	"testing"
	"testing/quick"
	"time"

	"github.com/weft-data/weft/batch/batchtest"
	"github.com/weft-data/weft/internal/gotype"
	"github.com/weft-data/weft/internal/marshal"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/schema"
	"github.com/weft-data/weft/table"
)

func TestMain(m *testing.M) { batchtest.Main(m) }

type point struct {
	X     float32
	Label *string
	Times []time.Time
}

// Extra is exported so that it can be embedded as a pointer.
type Extra struct{ Rank uint16 }

// sample has a field for each short cut, and some that have none.
type sample struct {
	*Extra
	Flag     bool
	Small    int8
	Month    time.Month
	Large    *uint64
	Text     string
	Data     []byte
	Fixed    [2]byte
	Maybe    sql.Null[string]
	Twice    **int32
	Day      table.Date
	Midnight time.Time `weft:",type=date"`
	At       *time.Time
	Wall     table.DateTime
	Clock    table.Time
	Span     time.Duration
	Amount   table.Decimal
	Price    table.Decimal `weft:",type=decimal(20,2)"`
	ID       table.UUID
	Grid     [][]int16
	Point    point
	Points   []*point
	Counts   map[string]int
	Places   map[string]*point
	Codes    map[int8]string
	Corner   [2]*int16
	Address  *netip.Addr
	Local    *time.Time `weft:",type=datetime(ns)"`
	Cents    float64    `weft:",type=decimal(38,2)"`
}

// fill sets a value at random, with nil for a third of what can be nil.
func fill(r *rand.Rand, v reflect.Value, fine bool) {
	moment := time.Unix(r.Int63n(4e9)-1e9, 0).UTC()
	if fine && r.Intn(9) == 0 {
		moment = moment.Add(1)
	}
	for _, special := range []any{
		moment, table.DateTimeOf(moment), table.TimeOf(moment), time.Duration(moment.UnixNano()), table.NewDecimal(r.Int63n(1e6)-5e5, 2),
		netip.AddrFrom4([4]byte{10, 0, 0, byte(r.Int())}),
	} {
		if v.Type() == reflect.TypeOf(special) {
			v.Set(reflect.ValueOf(special))
			return
		}
	}
	switch {
	case gotype.CanBeNull(v.Type()) && r.Intn(3) == 0:
	case gotype.ShapeOf(v.Type()) == gotype.Null:
		fill(r, v.Field(0), fine)
		v.Field(1).SetBool(true)
	case v.Kind() == reflect.Pointer:
		for v.Set(reflect.New(v.Type().Elem())); v.Elem().IsZero(); {
			fill(r, v.Elem(), fine)
		}
	case v.Kind() == reflect.Slice:
		n := r.Intn(3)
		v.Set(reflect.MakeSlice(v.Type(), n, n))
		for i := range n {
			fill(r, v.Index(i), fine)
		}
	case v.Kind() == reflect.Map && v.Type().Elem().Kind() == reflect.Pointer:
		v.Set(reflect.MakeMap(v.Type()))
		for range r.Intn(4) {
			element := reflect.New(v.Type().Elem()).Elem()
			fill(r, element, fine)
			v.SetMapIndex(reflect.ValueOf(fmt.Sprint(r.Intn(20))), element)
		}
	case v.Kind() == reflect.Struct:
		for _, field := range v.Fields() {
			fill(r, field, fine)
		}
	default:
		random, _ := quick.Value(v.Type(), r)
		v.Set(random)
	}
}

func pointersTo(rows []sample) (pointers []*sample) {
	for i := range rows {
		pointers = append(pointers, &rows[i])
	}
	return pointers
}

func TestShortCutsGiveWhatTheRulesGive(t *testing.T) {
	for seed := range int64(6) {
		r := rand.New(rand.NewSource(seed))
		want := make([]sample, 300)
		for i := range want {
			fill(r, reflect.ValueOf(&want[i]).Elem(), seed%2 == 0)
			want[i].Midnight = table.DateOf(want[i].Midnight).Time()
			want[i].Cents = float64(r.Int63n(1<<r.Intn(53))-500) / 100
		}
		bound, _ := table.From(want)
		slow, err := bound.Rows()
		if err != nil {
			t.Fatal(err)
		}
		var data any = want
		if seed%3 == 0 {
			data = pointersTo(want)
		}
		encoded, err := marshal.FromStructs(reflect.ValueOf(data))
		if err != nil || !encoded.Schema().Equal(slow.Schema) {
			t.Fatalf("seed %d: got %s, %v\nwant %s", seed, encoded.Schema(), err, slow.Schema)
		}
		record, failures := encoded.Encode(0, len(want))
		defer record.Release()
		if got := marshal.ToRows(slow.Schema, record); len(failures) > 0 || fmt.Sprint(got.Records()) != fmt.Sprint(slow.Records()) {
			t.Fatalf("seed %d: the encoded rows differ: %v", seed, failures)
		}

		row, _ := marshal.RowOf(reflect.TypeFor[sample]())
		decoder, err := row.Decoder(slow.Schema, false)
		if err != nil {
			t.Fatal(err)
		}
		tail := record.NewSlice(3, record.NumRows())
		defer tail.Release()
		got := make([]sample, tail.NumRows())
		failures = decoder.Decode(reflect.ValueOf(got), tail)
		bound, _ = table.From(slow)
		byRules, err := table.Structs[sample](bound)
		if len(failures) > 0 || err != nil || !reflect.DeepEqual(got, want[3:]) || !reflect.DeepEqual(byRules, want) {
			t.Fatalf("seed %d: the decoded rows differ: %v, %v", seed, failures, err)
		}
	}
}

func TestQuickDecimalsAgreeWithTheRules(t *testing.T) {
	r := rand.New(rand.NewSource(1))
	for range 20_000 {
		precision := 1 + r.Intn(24)
		to := schema.Field{Type: schema.DecimalOf(precision, r.Intn(precision+1))}
		d := table.NewDecimal(int64(r.Uint64())>>r.Intn(64), r.Intn(20))
		if words, ok := value.QuickWords(d, &to.Type); ok {
			if want, err := value.Convert(d, to, true); err != nil || value.ToWords(to.Type, want) != words {
				t.Fatalf("%s as %s: the rules give %v, %v", d, to.Type, want, err)
			}
		}
		if f, ok := value.QuickFloat(d); ok {
			if want, err := value.Convert(d, schema.Field{Type: schema.Float64.Type()}, false); err != nil || want != f {
				t.Fatalf("%s became %v: the rules give %v, %v", d, f, want, err)
			}
		}
		if got, ok := value.QuickDecimal(d.Float64(), to.Type.Scale); ok {
			to.Type.Precision = schema.MaxPrecision
			if want, err := value.Convert(d.Float64(), to, true); err != nil || want != got {
				t.Fatalf("%v became %s: the rules give %v, %v", d.Float64(), got, want, err)
			}
		}
	}
}

func TestWhatAShortCutDeclinesIsABadRow(t *testing.T) {
	type row struct {
		Address netip.Addr
		Fixed   [2]byte
		Pair    [2]int64
	}
	type loose struct {
		Address string
		Fixed   []byte
		Pair    []int64
	}
	encoded, _ := marshal.FromStructs(reflect.ValueOf([]loose{{"::1", []byte("ab"), []int64{1, 2}}, {"x", []byte("abc"), []int64{1}}}))
	record, _ := encoded.Encode(0, 2)
	defer record.Release()
	plan, _ := marshal.RowOf(reflect.TypeFor[row]())
	decoder, _ := plan.Decoder(encoded.Schema(), false)
	failures := decoder.Decode(reflect.ValueOf(make([]row, 2)), record)
	if decoder.CannotFail(record) || len(failures) != 3 || failures[0].Row != 1 {
		t.Errorf("the failures are %v", failures)
	}
}

func TestHalvesOfACharacterAreNoText(t *testing.T) {
	encoded, _ := marshal.FromStructs(reflect.ValueOf([]struct{ Text string }{{"é"}, {"é"[:1]}, {"é"[1:]}}))
	record, failures := encoded.Encode(0, 3)
	defer record.Release()
	if len(failures) != 2 || failures[0].Row != 1 || failures[1].Row != 2 {
		t.Errorf("got %v", failures)
	}
}

func TestNoAllocationForEachCell(t *testing.T) {
	type row struct {
		ID   int64
		Name *string
		At   time.Time
		Tags []string
	}
	rows := make([]row, 10_000)
	for i := range rows {
		rows[i] = row{int64(i), new("name"), time.Unix(int64(i), 0), []string{"a", "b"}}
	}
	if allocations := testing.AllocsPerRun(1, func() {
		encoded, _ := marshal.FromStructs(reflect.ValueOf(rows))
		record, _ := encoded.Encode(0, len(rows))
		defer record.Release()
		plan, _ := marshal.RowOf(reflect.TypeFor[row]())
		decoder, _ := plan.Decoder(encoded.Schema(), false)
		decoder.Decode(reflect.ValueOf(make([]row, len(rows))), record)
	}); allocations > 1000 {
		t.Errorf("%v allocations for %d rows", allocations, len(rows))
	}
}
