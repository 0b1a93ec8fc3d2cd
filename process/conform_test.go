package process_test

import (
	"testing"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/process"
	"github.com/weft-data/weft/schema"
)

func notNull(f *schema.Field) { f.NotNull = true }

func TestConformMatchesByNameAndFillsAbsentColumns(t *testing.T) {
	in := table(t, `" V ": int32, k: string`, `{" V ":9,"k":"007"}`)
	s := with(columns("k: string, v: float64, land: string, day: date"), "land", func(f *schema.Field) { f.Default = "DE" })
	expect(t, process.Conform{Schema: s}, in, s.String(), `{"k":"007","v":9.0,"land":"DE","day":null}`)
	expect(t, process.Conform{Schema: with(s, "day", notNull)}, in, `error: the column "day" is missing…`)
}

func TestConformConvertsOtherKindsOnlyWhenReconciling(t *testing.T) {
	in := table(t, "s: string, f: float64", `{"s":"12"}`, `{"f":12}`, `{"f":2.75}`, `{}`)
	s := columns("s: int64, f: int64")
	expect(t, process.Conform{Schema: s}, in, s.String(), `{"s":null,"f":null}`,
		`bad: row 1, column "s", value "12": is of type string, not int64: --conform reconcile…`, `bad: row 2…`, `bad: row 3…`)
	expect(t, process.Conform{Schema: s, Reconcile: true}, in, s.String(), `{"s":12,"f":null}`, `{"s":null,"f":12}`, `{"s":null,"f":null}`,
		`bad: row 3, column "f", value "2.75": does not fit int64 exactly…`)
}

func TestConformAppliesFormatsZonesAndCuts(t *testing.T) {
	in := table(t, "day: string, at: datetime(ns)", `{"day":"14.03.2026","at":"2026-03-14T09:30:00.000000001"}`)
	s := with(columns("day: date, at: timestamp"), "day", func(f *schema.Field) { f.Format = "%d.%m.%Y" })
	s = with(s, "at", func(f *schema.Field) { f.Zone = "Europe/Berlin" })
	expect(t, process.Conform{Schema: s}, in, s.String(), `bad: row 1, column "at"…`)
	s = with(s, "at", func(f *schema.Field) { f.Truncate = true })
	expect(t, process.Conform{Schema: s}, in, s.String(), `{"day":"2026-03-14","at":"2026-03-14T08:30:00Z"}`)
}

func TestConformDecidesAboutExtrasAtEveryDepth(t *testing.T) {
	in := table(t, "x: bool, o: list<struct<y: bool, a: int8>>", `{"x":true,"o":[{"y":false,"a":1}]}`)
	s := columns("o: list<struct<a: int64>>")
	expect(t, process.Conform{Schema: s}, in, `error: the schema lacks "x"…`)
	expect(t, process.Conform{Schema: columns("x: bool, " + s.String())}, in, `error: in "o", the schema lacks "y"…`)
	expect(t, process.Conform{Schema: s, Reconcile: true}, in, s.String(), `{"o":[{"a":1}]}`, `notice: column "o.y"…`, `notice: column "x"…`)
	expect(t, process.Conform{Schema: s, Extra: batch.KeepExtra}, in, "o: list<struct<a: int64, y: bool>>, x: bool", `{"o":[{"a":1,"y":false}],"x":true}`)
}

func TestConformNeverDropsAKeyOfJSONUnannounced(t *testing.T) {
	in, s := table(t, "o: json", `{"o":{"a":1,"b":2}}`), columns("o: struct<a: int64>")
	expect(t, process.Conform{Schema: s, Reconcile: true}, in, s.String(), `bad: row 1, column "o"…`)
	expect(t, process.Conform{Schema: s, Extra: batch.DropExtra}, in, s.String(), `{"o":{"a":1}}`)
}

func TestConformRejectsNullsButNotThoseUnderANullStruct(t *testing.T) {
	in := table(t, "k: int64, o: struct<a: int64>", `{"k":1}`, `{"k":2,"o":{}}`, `{"o":{"a":1}}`)
	s := with(columns("k: int64, o: struct<a: int64>"), "o", func(f *schema.Field) { f.Type.Fields[0].NotNull = true })
	expect(t, process.Conform{Schema: with(s, "k", notNull)}, in, s.String(), `{"k":1,"o":null}`,
		`bad: row 2, column "o.a": is null…`, `bad: row 3, column "k": is null…`)
}

func TestPartialConformLeavesTheRestInPlace(t *testing.T) {
	in := table(t, "a: bool, user: struct<id: int64, n: int64>, items: list<struct<q: int64>>", `{"a":true,"user":{"id":7,"n":1},"items":[{"q":2}]}`)
	expect(t, process.Conform{Schema: columns(`"items.q": float64, "user.id": string`), Partial: true, Reconcile: true}, in,
		"a: bool, user: struct<id: string, n: int64>, items: list<struct<q: float64>>", `{"a":true,"user":{"id":"7","n":1},"items":[{"q":2.0}]}`)
	expect(t, process.Conform{Schema: columns(`"user.di": string`), Partial: true}, in, `error: --type: there is no column "user.di" (did you mean…`)
}

func TestFit(t *testing.T) {
	in := table(t, "extra: bool, N: float64, code: string", `{"N":1,"code":"7"}`, `{"N":1.5,"code":"8"}`, `{"N":2,"code":"007"}`, `{"code":"9"}`)
	stored := with(columns("code: int64, absent: date, n: int32"), "n", notNull)
	expect(t, process.Fit{Schema: stored}, in, "extra: bool, n: int32, code: int64", `{"extra":null,"n":1,"code":7}`,
		`bad: row 2, column "n", value "1.5"…`, `bad: row 3, column "code", value "007"…`, `bad: row 4, column "n": is null…`)
	expect(t, process.Fit{Schema: stored, Widen: true}, in, "extra: bool, n: float64, code: int64",
		`{"extra":null,"n":1.0,"code":7}`, `{"extra":null,"n":1.5,"code":8}`, `bad: row 3…`, `bad: row 4…`)
}

func TestFitNeverDropsAStructField(t *testing.T) {
	in, stored := table(t, "o: struct<b: bool>", `{"o":{"b":true}}`), columns("o: struct<a: int64>")
	expect(t, process.Fit{Schema: stored}, in, `error: column "o" is struct<b: bool>, which has fields…`)
	expect(t, process.Fit{Schema: stored, Widen: true}, in, "o: struct<a: int64, b: bool>", `{"o":{"a":null,"b":true}}`)
}

func TestASingleTypeOverridesTheSchemasInAnyLetterCase(t *testing.T) {
	step := process.NewConform(columns("ID: int64, k: string"), columns("id: float64").Fields())
	expect(t, step, table(t, "id: int64, k: string", `{"id":1,"k":"a"}`), "ID: float64, k: string", `{"ID":1.0,"k":"a"}`)
}
