package process_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/process"
	"github.com/weft-data/weft/schema"
)

// pushed returns what a source is asked by the given steps.
func pushed(steps ...batch.Processor) (r batch.Request) {
	for _, step := range slices.Backward(steps) {
		r = step.Push(r)
	}
	return r
}

func TestHintsReachTheSource(t *testing.T) {
	swap := process.Rename{Mapping: map[string]string{"a": "b", "b": "a"}}
	onlyC := process.Select{Columns: []string{"c"}}
	numbers := columns("a: int64")
	for want, r := range map[string]batch.Request{
		`[a b c] b > int64 1`:            pushed(swap, where(t, "a > 1"), onlyC),
		`[a b c] a <= int64 2`:           pushed(where(t, "2 >= a and (b = 1 or b = 2) and a != 0"), onlyC),
		`[] a < value.Decimal 0.1`:       pushed(where(t, "a < 0.1")),
		`[] a == string x`:               pushed(process.Normalize{SnakeCase: true}, where(t, "a = 'x'"), onlyC),
		`[a c d]`:                        pushed(process.Conform{Schema: numbers, Partial: true}, where(t, "d > 9"), onlyC),
		`[a c]`:                          pushed(process.Limit{Rows: 1}, where(t, "a > 1"), onlyC),
		`[]`:                             pushed(process.Conform{Schema: with(numbers, "a", func(f *schema.Field) { f.Truncate = true })}, where(t, "a = 1")),
		`[] a >= int64 1; a <= int64 25`: pushed(where(t, "a between 1 and 25")),
	} {
		var bounds []string
		for _, b := range r.Bounds {
			bounds = append(bounds, fmt.Sprintf("%s %s %T %[3]v", b.Column, b.Op, b.Value))
		}
		if got := strings.TrimSpace(fmt.Sprint(r.Columns, " ", strings.Join(bounds, "; "))); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestDeclarationsReachTheSourceInItsOwnNames(t *testing.T) {
	stored := columns(`a: string, b: int8, "user.id": uuid`)
	swap := process.Rename{Mapping: map[string]string{"a": "b", "b": "a"}}
	declared := func(types string) process.Conform { return process.Conform{Schema: columns(types), Partial: true} }
	for i, test := range []struct {
		request    batch.Request
		path, want string
	}{
		{pushed(swap, process.Fit{Schema: stored}), "a", "int8"},
		{pushed(declared("a: date"), swap, process.Fit{Schema: stored}), "a", "date"},
		{pushed(declared("a: date"), swap, process.Fit{Schema: stored}), "b", "string"},
		{pushed(process.Select{Columns: []string{"user.id"}}, process.Fit{Schema: stored}), "user/id", "uuid"},
		{pushed(process.Select{Columns: []string{"a"}}, process.Fit{Schema: stored}), "b", ""},
		{pushed(process.Fit{Schema: stored, Widen: true}), "a", "string"},
		{pushed(process.Fit{Schema: stored, Widen: true}), "b", ""},
		{pushed(declared(`"user.id": string`)), "user/id", "string"},
		{pushed(declared(`"user.id": string`)), "user", ""},
		{pushed(process.Normalize{Flatten: 1, SnakeCase: true}, declared("user_zip_code: string")), "user/zipCode", "string"},
	} {
		path, got := strings.Split(test.path, "/"), ""
		if d := test.request.Declarations(path[:len(path)-1], path[len(path)-1:])[0]; d != nil {
			got = d.Type.String()
		}
		if got != test.want {
			t.Errorf("case %d: %s is declared as %q, want %q", i, test.path, got, test.want)
		}
	}
}
