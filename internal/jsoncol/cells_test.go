package jsoncol

import (
	"strings"
	"testing"

	arrays "github.com/apache/arrow-go/v18/arrow/array"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

func TestFromText(t *testing.T) {
	for _, c := range []struct{ typ, cell, want, cause string }{
		{typ: "list<int8>", cell: " [1,\n null] ", want: "[1,null]"},
		{typ: "list<int8>", cell: `[1,"2"]`, cause: "reconcile"},
		{typ: "list<int8>", cell: `[1`, cause: "found the end of the text"},
		{typ: "list<int8>", cell: `[1] 2`, cause: "expected the end of the text"},
		{typ: "list<int8>", cell: ``, cause: "expected a value"},
		{typ: "json", cell: `"a"`, want: `"a"`},
		{typ: "json", cell: `{"a": 1.50}`, want: `{"a":1.50}`},
		{typ: "json", cell: `a`, cause: "not valid JSON"},
		{typ: "struct<a: date, b: bool>", cell: `{"B":true}`, want: `{"a":null,"b":true}`},
		{typ: "struct<a: date>", cell: `{"c":1}`, cause: `no field "c"`},
		{typ: "list<struct<m: map<int8,bytes>>>", cell: `[{"m":{"1":"AA=="}}]`, want: `[{"m":{"1":"AA=="}}]`},
		{typ: "map<list<int8>,int8>", cell: `{"[1]":1}`, cause: "declare the column as json"},
	} {
		typ, err := schema.ParseType(c.typ)
		if err != nil {
			t.Fatal(err)
		}
		column := vector.NewColumn(schema.String.Type(), 2)
		column.AppendNull()
		column.AppendString(c.cell)
		cells := column.Finish()
		got, faults := FromText(cells.(*arrays.String), batch.Declaration{Field: schema.Field{Name: "v", Type: typ}})
		text := vector.JSON(typ, got)
		switch {
		case got.Len() != 2 || !got.IsNull(0):
			t.Errorf("%s as %s: %v", c.cell, c.typ, got)
		case c.cause == "" && (len(faults) > 0 || string(text(nil, 1)) != c.want):
			t.Errorf("%s as %s: %s, %v", c.cell, c.typ, text(nil, 1), faults)
		case c.cause != "" && (len(faults) != 1 || faults[0].Row != 1 || !strings.Contains(faults[0].Cause, c.cause)):
			t.Errorf("%s as %s: %v, want %q", c.cell, c.typ, faults, c.cause)
		}
		clear(cells.(*arrays.String).ValueBytes()) // as the buffer's next user would
		if len(faults) > 0 && !strings.Contains(c.cell, faults[0].Value) {
			t.Errorf("%s as %s: the fault has the value %q", c.cell, c.typ, faults[0].Value)
		}
		got.Release()
		cells.Release()
	}
	if left := vector.Outstanding(); left != 0 {
		t.Errorf("%d buffers were not freed", left)
	}
}
