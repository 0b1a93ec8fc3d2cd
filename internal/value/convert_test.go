package value_test

import (
	"encoding/json"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/schema"
)

func fieldOf(t *testing.T, typ string) schema.Field {
	t.Helper()
	parsed, err := schema.ParseType(typ)
	if err != nil {
		t.Fatal(err)
	}
	return schema.Field{Name: "v", Type: parsed}
}

func normal(t *testing.T, v any) any {
	t.Helper()
	v, err := value.Normalize(v)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

var (
	midnight = time.Date(2026, 3, 14, 0, 0, 0, 0, time.UTC)
	morning  = time.Date(2026, 3, 14, 9, 30, 0, 123456789, time.UTC)
)

func TestConvertIsExactOrFails(t *testing.T) {
	const strict, reconciled, never = "strict", "reconcile", "never"
	type object = map[string]any
	for _, c := range []struct {
		v               any
		to, takes, want string
	}{
		{int32(3), "int64", strict, "3"},
		{3, "float64", strict, "3.0"},
		{-128, "int8", strict, "-128"},
		{128, "int8", never, ""},
		{-1, "uint64", never, ""},
		{uint64(math.MaxUint64), "int64", never, ""},
		{uint64(math.MaxUint64), "float64", never, ""},
		{uint64(math.MaxUint64), "decimal(20,0)", strict, "18446744073709551615"},
		{1<<53 + 1, "float64", never, ""},
		{math.MinInt64, "float64", strict, "-9223372036854776000.0"},
		{1<<24 + 1, "float32", never, ""},
		{12.0, "int64", reconciled, "12"},
		{2.75, "int64", never, ""},
		{math.Ldexp(1, 63), "int64", never, ""},
		{math.Ldexp(1, 63), "uint64", reconciled, "9223372036854775808"},
		{math.NaN(), "int64", never, ""},
		{math.NaN(), "decimal(9,2)", never, ""},
		{math.Inf(1), "float32", strict, "Infinity"},
		{0.1, "float32", strict, "0.1"},
		{1.0 / 3, "float32", never, ""},
		{1e300, "float32", never, ""},
		{0.1, "decimal(9,2)", strict, "0.10"},
		{0.125, "decimal(9,2)", never, ""},
		{1000, "decimal(4,2)", never, ""},
		{value.NewDecimal(10, 2), "float64", strict, "0.1"},
		{value.NewDecimal(440000000000000007, 2), "float64", never, ""},
		{value.NewDecimal(-12, 0), "int8", strict, "-12"},
		{value.NewDecimal(1200, 2), "int8", reconciled, "12"},
		{"12", "int64", reconciled, "12"},
		{"yes", "bool", reconciled, "true"},
		{1, "bool", reconciled, "true"},
		{2, "bool", never, ""},
		{true, "decimal(3,1)", reconciled, "1.0"},
		{12, "string", reconciled, "12"},
		{"\xff", "string", never, ""},
		{[]string{"\xff"}, "json", never, ""},
		{[]byte("ok"), "string", reconciled, "ok"},
		{make([]byte, 15), "uuid", never, ""},
		{midnight, "date", reconciled, "2026-03-14"},
		{morning, "date", never, ""},
		{morning, "timestamp", never, ""},
		{morning, "timestamp(ns)", strict, "2026-03-14T09:30:00.123456789Z"},
		{time.Time{}, "timestamp", strict, "0001-01-01T00:00:00Z"},
		{time.Time{}, "timestamp(ns)", never, ""},
		{time.Unix(0, math.MinInt64), "timestamp(ns)", strict, "1677-09-21T00:12:43.145224192Z"},
		{time.Unix(0, math.MaxInt64).Add(1), "timestamp(ns)", never, ""},
		{value.DateOf(midnight), "datetime", reconciled, "2026-03-14T00:00:00"},
		{value.DateTimeOf(midnight), "timestamp", never, ""},
		{value.Time(-1), "time(ns)", never, ""},
		{time.Second, "int64", never, ""},
		{"5", "json", strict, `"5"`},
		{value.JSON(`"2026-03-14"`), "date", strict, "2026-03-14"},
		{value.JSON(`"12"`), "int64", reconciled, "12"},
		{value.JSON(`{"a":1,"a":2}`), "struct<a: int64>", never, ""},
		{object{"A": 1}, "struct<b: string, a: float64>", strict, `{"b":null,"a":1.0}`},
		{object{"a": 1, "b": 2}, "struct<a: int64>", reconciled, `{"a":1}`},
		{object{"7": 1}, "map<int32,int8>", strict, `{"7":1}`},
		{[]any{1, 2.5}, "list<int64>", never, ""},
		{"a", "union<int64,string>", strict, "a"},
		{1.5, "union<int64,bool>", never, ""},
	} {
		for mode, reconcile := range map[string]bool{strict: false, reconciled: true} {
			to := fieldOf(t, c.to)
			got, err := value.Convert(normal(t, c.v), to, reconcile)
			switch wanted := c.takes == strict || c.takes == mode; {
			case wanted && (err != nil || value.Text(got) != c.want || to.Type.Kind != schema.Union && value.KindOf(got) != to.Type.Kind):
				t.Errorf("%s: %T %[2]v to %s gives %T %[4]v, %v; want %s", mode, c.v, c.to, got, err, c.want)
			case !wanted && err == nil:
				t.Errorf("%s: %T %[2]v to %s gives %v; want an error", mode, c.v, c.to, got)
			}
		}
	}
}

func TestConvertFollowsTheContract(t *testing.T) {
	truncate := func(f *schema.Field) { f.Truncate = true }
	berlin := func(f *schema.Field) { f.Zone = "Europe/Berlin" }
	for _, c := range []struct {
		v        any
		to       string
		contract func(*schema.Field)
		want     string // empty for an error
	}{
		{-2.75, "int64", truncate, "-2"},
		{1.0 / 3, "decimal(5,2)", truncate, "0.33"},
		{300, "int8", truncate, ""},
		{morning, "timestamp(ms)", truncate, "2026-03-14T09:30:00.123Z"},
		{[]any{morning}, "list<date>", truncate, `["2026-03-14"]`},
		{value.DateTimeOf(morning), "timestamp(ns)", berlin, "2026-03-14T08:30:00.123456789Z"},
		{value.DateTimeOf(time.Date(2026, 3, 29, 2, 30, 0, 0, time.UTC)), "timestamp", berlin, ""},
		{midnight.Add(-time.Hour), "date", berlin, "2026-03-14"},
		{"14.03.2026", "date", func(f *schema.Field) { f.Format = "%d.%m.%Y" }, "2026-03-14"},
		{midnight.UnixMilli(), "timestamp", func(f *schema.Field) { f.Format = "epoch_ms" }, "2026-03-14T00:00:00Z"},
		{nil, "int64", func(f *schema.Field) { f.NotNull = true }, ""},
	} {
		to := fieldOf(t, c.to)
		c.contract(&to)
		if got, err := value.Convert(normal(t, c.v), to, true); value.Text(got) != c.want || (err != nil) != (c.want == "") {
			t.Errorf("%v to %+v gives %v, %v; want %q", c.v, to, got, err, c.want)
		}
	}
}

func TestCompareIsExactAcrossKinds(t *testing.T) {
	ascending := []any{
		math.Inf(-1), int64(math.MinInt64), int8(-1), value.NewDecimal(-5, 1), uint8(0), 0.1, value.NewDecimal(100000000000000001, 18),
		float64(1 << 53), int64(1<<53 + 1), uint64(math.MaxUint64), math.Ldexp(1, 64), float32(math.Inf(1)),
	}
	for i, a := range ascending {
		for j, b := range ascending {
			if got, ok := value.Compare(a, b); !ok || got != min(max(i-j, -1), 1) {
				t.Errorf("%v against %v gives %d, %t", a, b, got, ok)
			}
		}
	}
	for _, pair := range [][2]any{{0.1, value.NewDecimal(10, 2)}, {value.DateOf(midnight), value.DateTimeOf(midnight)}} {
		if got, ok := value.Compare(pair[0], pair[1]); !ok || got != 0 {
			t.Errorf("%v are not equal", pair)
		}
	}
	for _, pair := range [][2]any{{nil, nil}, {math.NaN(), 1.0}, {"1", int64(1)}, {midnight, value.DateTimeOf(midnight)}} {
		if _, ok := value.Compare(pair[0], pair[1]); ok {
			t.Errorf("%v have an order", pair)
		}
	}
}

func TestDetectHoldsEveryValueInAnyOrder(t *testing.T) {
	type object = map[string]any
	for _, c := range []struct {
		want   string
		values []any
	}{
		{"null", []any{nil}},
		{"int64", []any{int8(1), 2, nil}},
		{"float64", []any{1, 2.5}},
		{"decimal(38,1)", []any{1<<53 + 1, 0.5}},
		{"decimal(20,0)", []any{-1, uint64(math.MaxUint64)}},
		{"decimal(38,3)", []any{value.NewDecimal(1, 3), 7, json.Number("1.5")}},
		{"any", []any{1<<53 + 1, math.NaN()}},
		{"any", []any{1, "1"}},
		{"timestamp", []any{midnight, time.Time{}}},
		{"timestamp(ns)", []any{midnight, morning}},
		{"string", []any{morning, time.Time{}}},
		{"datetime", []any{value.DateOf(midnight), value.DateTimeOf(midnight)}},
		{"list<float64>", []any{[]any{}, []int{1}, []any{nil, 0.5}}},
		{"map<string,int64>", []any{map[string]int{}, map[string]int{"a": 1}}},
		{"struct<a: int64, b: list<string>>", []any{object{"a": 1}, object{"a": nil, "b": []string{"x"}}}},
		{"any", []any{object{}}},
	} {
		values := normal(t, c.values).([]any)
		for range 2 {
			got := value.Detect(slices.Values(values), schema.Null.Type()).Type
			if got.String() != c.want || !value.Fit(slices.Values(values), got) {
				t.Errorf("%v gives %s, want %s", values, got, c.want)
			}
			slices.Reverse(values)
		}
	}
}

func TestNormalizeRefusesWhatNoColumnHolds(t *testing.T) {
	loop := map[string]any{}
	loop["self"] = loop
	for want, v := range map[string]any{
		"contains itself": loop, "chan int": []any{make(chan int)}, "complex128": 1i, "not valid JSON": json.RawMessage("{"),
		"twice": value.Record{Names: []string{"a", "a"}, Values: []any{1, 2}},
	} {
		if _, err := value.Normalize(v); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %s", err, want)
		}
	}
}

func TestGoFormsSurviveJSON(t *testing.T) {
	type forms struct {
		Date     value.Date
		Time     value.Time
		Near     value.DateTime
		Far      value.DateTime
		Decimal  value.Decimal
		UUID     value.UUID
		Document value.JSON
	}
	want := forms{
		value.DateOf(morning), value.TimeOf(morning), value.DateTimeOf(morning), value.DateTimeOf(time.Time{}),
		value.NewDecimal(-1250, 3), value.UUID{0xAB}, `{"a":[1]}`,
	}
	text, err := json.Marshal(want)
	const spelled = `{"Date":"2026-03-14","Time":"09:30:00.123456789","Near":"2026-03-14T09:30:00.123456789","Far":"0001-01-01T00:00:00",` +
		`"Decimal":-1.250,"UUID":"ab000000-0000-0000-0000-000000000000","Document":{"a":[1]}}`
	if err != nil || string(text) != spelled {
		t.Fatalf("got %s, %v", text, err)
	}
	var got forms
	if err := json.Unmarshal(text, &got); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}
