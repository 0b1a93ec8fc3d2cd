package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/weft-data/weft/bench/shapes"
)

func (l *lab) conversion(shape shapes.Shape, from, to string) comparison {
	return comparison{fmt.Sprintf("%s: %s to %s", shape.Name, from, to), func() []contender {
		return l.converters(l.input(shape, from), to)
	}}
}

// mainSuite is text to Parquet on every shape.
func mainSuite(l *lab) (all []comparison) {
	for _, shape := range shapes.All {
		all = append(all, l.conversion(shape, shape.Format, "parquet"))
	}
	return all
}

// formatSuite is the text outputs on every shape, and every other pair of formats on one.
func formatSuite(l *lab) (all []comparison) {
	for _, shape := range shapes.All {
		if shape.Format == "csv" {
			all = append(all, l.conversion(shape, "parquet", "csv"), l.conversion(shape, "csv", "jsonl"))
		}
	}
	all = append(all, l.conversion(shapes.Events, "parquet", "jsonl"), l.conversion(shapes.Events, "jsonl", "jsonl"))
	formats := []string{"csv", "jsonl", "json", "parquet", "arrow"}
	for _, from := range formats {
		for _, to := range formats {
			switch from + " " + to {
			case "csv parquet", "csv jsonl", "parquet csv": // above
			case "json arrow", "arrow json": // no peer does it
			default:
				all = append(all, l.conversion(shapes.Orders, from, to))
			}
		}
	}
	return all
}

// streamSuite is the other ways in which bytes arrive, and a filter.
func streamSuite(l *lab) []comparison {
	return []comparison{
		l.conversion(shapes.Orders, "csv.gz", "parquet"),
		l.conversion(shapes.Orders, "csv.zst", "parquet"),
		{"orders: 1,000 csv files to parquet", func() []contender { return l.converters(l.manyFiles(1000), "parquet") }},
		{"orders: csv pipe to parquet", func() []contender {
			return l.piped(`cat "$1" | "${@:3}"`, l.input(shapes.Orders, "csv"),
				l.weft("parquet", "--from", "csv", "-"), l.duckdb("parquet", "FROM read_csv('/dev/stdin')"))
		}},
		{"orders: parquet to csv pipe", func() []contender {
			input := l.input(shapes.Orders, "parquet")
			weft, duckdb := l.writing("Weft", "csv"), l.writing("DuckDB", "csv")
			weft.command = []string{l.weftPath, "copy", input, "-"}
			duckdb.command = []string{l.duckdbPath, "-c", copySQL("FROM '"+input+"'", "/dev/stdout")}
			return l.piped(`"${@:3}" | cat > "$2"`, input, weft, duckdb)
		}},
		l.filter("csv"),
		l.filter("parquet"),
	}
}

// piped wraps each tool in a script that gets the input, the output and the command.
func (l *lab) piped(script, input string, tools ...contender) []contender {
	for i, tool := range tools {
		tools[i].command = shell(script, append([]string{input, tool.output}, tool.command...)...)
	}
	return tools
}

func (l *lab) manyFiles(n int) string {
	rows := max(1, l.rows(shapes.Orders)/n)
	dir := l.cached(fmt.Sprintf("orders-%dx%d-%d", n, rows, l.seed), func(dir string) {
		check(os.Mkdir(dir, 0o777))
		for i := range n {
			file, err := os.Create(filepath.Join(dir, fmt.Sprintf("%04d.csv", i)))
			check(err)
			check(shapes.Orders.Write(file, rows, l.seed+uint64(i)))
			check(file.Close())
		}
	})
	return filepath.Join(dir, "*.csv")
}

func (l *lab) filter(from string) comparison {
	const columns, condition = "order_id,price,ship_date", "quantity > 45 and status = 'paid'"
	return comparison{"orders: filter and select, " + from + " to parquet", func() []contender {
		input := l.input(shapes.Orders, from)
		return []contender{
			l.weft("parquet", "--where", condition, "--select", columns, input),
			l.duckdb("parquet", fmt.Sprintf("SELECT %s FROM '%s' WHERE %s", columns, input, condition)),
			l.python("Polars", "parquet", input, condition, columns),
		}
	}}
}

// workbookSuite has no peer: it shows time and memory.
func workbookSuite(l *lab) []comparison {
	rows := min(200_000, l.rows(shapes.Orders))
	text := func() string { return l.inputOf(shapes.Orders, rows, "csv") }
	return []comparison{
		{"orders: csv to xlsx", func() []contender { return []contender{l.weft("xlsx", text())} }},
		{"orders: xlsx to parquet", func() []contender {
			workbook := l.cached(filepath.Base(text())+".xlsx", func(path string) { execute(l.weftPath, "copy", text(), path) })
			return []contender{l.weft("parquet", workbook), l.weftAs("Weft from csv", "parquet", text())}
		}},
	}
}
