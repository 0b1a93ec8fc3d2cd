package process_test

import (
	"errors"
	"io"
	"testing"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/process"
)

func TestSelect(t *testing.T) {
	in := table(t, `amount: int64, b: struct<c: int64, d: int64>, "b.d": string`, `{"amount":1,"b":{"c":2,"d":3},"b.d":"x"}`, `{}`)
	expect(t, process.Select{Columns: []string{"b.d", "b.c", "amount"}}, in,
		`"b.d": string, "b.c": int64, amount: int64`, `{"b.d":"x","b.c":2,"amount":1}`, `{"b.d":null,"b.c":null,"amount":null}`)
	expect(t, process.Select{Columns: []string{"amonut"}}, in, `error: select: there is no column "amonut" (did you mean "amount"?); the input has "amount", "b"…`)
	expect(t, process.Select{Columns: []string{"b", "b"}}, in, `error: select: the column "b" is named twice`)
}

func TestRename(t *testing.T) {
	in := table(t, "a: int64, b: string", `{"a":1,"b":"x"}`)
	expect(t, process.Rename{Mapping: map[string]string{"a": "b", "b": "a"}}, in, "b: int64, a: string", `{"b":1,"a":"x"}`)
	expect(t, process.Rename{Mapping: map[string]string{"a": "b"}}, in, `error: rename: the columns "a" and "b" would both be named "b"`)
	expect(t, process.Rename{Mapping: map[string]string{"c": "d"}}, in, `error: rename: there is no column "c"…`)
}

func TestNormalize(t *testing.T) {
	in := table(t, "user: struct<homeTown: struct<zipCode: string>>, lineItems: list<struct<unitPrice: int64>>",
		`{"user":{"homeTown":{"zipCode":"007"}},"lineItems":[{"unitPrice":1}]}`, `{}`)
	expect(t, process.Normalize{Flatten: 1}, in, `"user.homeTown": struct<zipCode: string>, lineItems…`,
		`{"user.homeTown":{"zipCode":"007"},"lineItems":[{"unitPrice":1}]}`, `{"user.homeTown":null,"lineItems":null}`)
	expect(t, process.Normalize{Flatten: process.AllLevels, SnakeCase: true}, in, "user_home_town_zip_code: string, line_items: list<struct<unit_price: int64>>",
		`{"user_home_town_zip_code":"007","line_items":[{"unit_price":1}]}`, `{"user_home_town_zip_code":null,"line_items":null}`)
	expect(t, process.Normalize{SnakeCase: true}, table(t, "userId: int64, user_id: int64"), `error: snake case: the columns "userId" and "user_id" would both…`)
	expect(t, process.Normalize{Flatten: 1}, table(t, `a: struct<b: int64>, "a.b": int64`), `error: flatten: "a"."b" and "a.b" would both…`)
}

func TestSnakeCase(t *testing.T) {
	for name, want := range map[string]string{
		"userId": "user_id", "HTTPServer": "http_server", "userIDs": "user_ids", " Order  Date ": "order_date", "_id": "_id",
		"+1": "plus_1", "-1": "minus_1", "reactions.-1": "reactions_minus_1", "covid-19": "covid_19", "e-mail": "e_mail",
		"Growth (%)": "growth_percent", "Größe": "größe", "名前": "名前", "address2Line": "address2_line", "?": "?", "A+": "a_plus", "A-": "a_minus",
	} {
		if got := (process.Normalize{SnakeCase: true}).Push(batch.Request{}).Rename([]string{name, want}); got[0] != want || got[1] != want {
			t.Errorf("%q and %q became %q", name, want, got)
		}
	}
}

func TestLimitStopsTheReading(t *testing.T) {
	in := table(t, "a: int64", `{}`, `{}`)
	for limit, want := range [][]int64{{0}, {1}, {2}, {2, 1}, {2, 2}} {
		step, err := process.Limit{Rows: int64(limit)}.Bind(t.Context(), in.Schema)
		if err != nil || !step.Ordered {
			t.Fatal(step, err)
		}
		for i, rows := range want {
			out, err := step.Apply(t.Context(), batch.Batch{RecordBatch: in.Record})
			if out.NumRows() != rows || errors.Is(err, io.EOF) != (i == len(want)-1) {
				t.Errorf("limit %d, batch %d: %d rows and %v", limit, i, out.NumRows(), err)
			}
			out.Release()
		}
	}
}
