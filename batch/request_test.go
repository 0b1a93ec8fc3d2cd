package batch_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/schema"
)

func TestDeclarationsFollowNamesAtEveryDepth(t *testing.T) {
	column := func(name string, typ schema.Type) schema.Field { return schema.Field{Name: name, Type: typ} }
	request := batch.Request{
		Declared: []schema.Field{
			column("id", schema.Int32.Type()),
			column("items", schema.ListOf(schema.StructOf(column("price", schema.DecimalOf(9, 2))))),
		},
		Stored: []schema.Field{column("id", schema.String.Type()), column("day", schema.Date.Type())},
	}
	flattened := batch.Request{
		Declared: []schema.Field{column("user_id", schema.UUID.Type())},
		Rename:   func(path []string) []string { return []string{strings.Join(path, "_")} },
	}
	for _, c := range []struct {
		request             batch.Request
		parent, names, want []string
	}{
		{request, nil, []string{" ID", "day", "other"}, []string{"int32", "stored date", ""}},
		{request, nil, []string{"ID", "id"}, []string{"", "int32"}},
		{request, []string{"items"}, []string{"id", "Price"}, []string{"", "decimal(9,2)"}},
		{flattened, []string{"user"}, []string{"id", "name"}, []string{"uuid", ""}},
	} {
		got := make([]string, len(c.names))
		for i, declared := range c.request.Declarations(c.parent, c.names) {
			if declared != nil && declared.Stored {
				got[i] = "stored "
			}
			if declared != nil {
				got[i] += declared.Type.String()
			}
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%q under %q: got %q, want %q", c.names, c.parent, got, c.want)
		}
	}
}

func TestWanted(t *testing.T) {
	names := []string{"a", "B"}
	if got := (batch.Request{Columns: []string{"b"}}).Wanted(names); !slices.Equal(got, []bool{false, true}) {
		t.Errorf("got %v", got)
	}
	if got := (batch.Request{Columns: []string{"b", "typo"}}).Wanted(names); !slices.Equal(got, []bool{true, true}) {
		t.Errorf("with an unknown column, got %v", got)
	}
}
