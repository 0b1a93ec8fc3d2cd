package docs_test

import (
	"context"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/weft-data/weft"
	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/connector/sqlite"
	"github.com/weft-data/weft/format"
	"github.com/weft-data/weft/format/builtin"
)

// pairs reads lines such as "id=1 zip=01067".
type pairs struct{}

func (pairs) Read(ctx context.Context, input batch.Input, request batch.Request) (batch.Stream, error) {
	file, err := input.Open(ctx)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(file)
	if err != nil {
		return nil, err
	}
	var rows []map[string]string
	for line := range strings.Lines(string(text)) {
		row := map[string]string{}
		for pair := range strings.FieldsSeq(line) {
			key, value, _ := strings.Cut(pair, "=")
			row[key] = value
		}
		rows = append(rows, row)
	}
	stream, err := batch.FromTable(rows).Open(ctx, request)
	if err != nil {
		return nil, err
	}
	return batch.ParseText(ctx, stream, request)
}

func TestFormatsPage(t *testing.T) {
	ctx := enter(t, "formats.md")
	formats := builtin.Registry()
	err := formats.Register(format.Format{
		Name: "pairs", Extensions: []string{"pairs"}, Text: true, Untyped: true,
		NewReader: func(format.ReadOptions) (batch.Reader, error) { return pairs{}, nil },
	})
	must(t, err)
	must(t, os.WriteFile("orders.pairs", []byte("order_id=1 ordered_at=2026-03-01T08:00:00Z zip=01067 total=7.5\n"), 0o666))
	orders, err := weft.Read[Order](ctx, "orders.pairs", weft.Formats(formats))
	prints(t, "[{1 2026-03-01 08:00:00 +0000 UTC 01067 7.50}] <nil>", orders, err)

	// An existing table's types bind too, and take no spelling that they would lose.
	numbers := sqlite.OpenFile("shop.db").Table("", "numbers")
	must(t, weft.Transfer(ctx, batch.FromTable([]map[string]any{{"n": 1}}), numbers))
	must(t, os.WriteFile("numbers.pairs", []byte("n=2\nn=007\nn=x\n"), 0o666))
	var report weft.Report
	err = weft.Transfer(ctx, weft.Path("numbers.pairs"), numbers, weft.Formats(formats), weft.Rejects(""), weft.ReportTo(&report))
	prints(t, "1 2 <nil>", report.RowsWritten, report.RowsRejected, err)
}
