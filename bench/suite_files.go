package main

import (
	"fmt"
	"path/filepath"

	"github.com/weft-data/weft/bench/shapes"
)

var formats = []string{"csv", "jsonl", "json", "parquet", "arrow"}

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

// textSuite is Parquet to CSV and CSV to JSON Lines on every shape.
func textSuite(l *lab) (all []comparison) {
	for _, shape := range shapes.All {
		if shape.Format == "csv" {
			all = append(all, l.conversion(shape, "parquet", "csv"), l.conversion(shape, "csv", "jsonl"))
		} else { // nested, which the peers do not write as CSV
			all = append(all, l.conversion(shape, "parquet", "jsonl"))
		}
	}
	return all
}

// formatSuite is every other pair of formats, on one shape.
func formatSuite(l *lab) (all []comparison) {
	for _, from := range formats {
		for _, to := range formats {
			switch from + " " + to {
			case "csv parquet", "csv jsonl", "parquet csv": // in the suites above
			default:
				all = append(all, l.conversion(shapes.Orders, from, to))
			}
		}
	}
	return append(all, l.conversion(shapes.Events, "jsonl", "jsonl"))
}

// streamSuite is the other ways in which bytes arrive, and a filter.
func streamSuite(l *lab) []comparison {
	return []comparison{
		l.conversion(shapes.Orders, "csv.gz", "parquet"),
		l.conversion(shapes.Orders, "csv.zst", "parquet"),
		{"orders: 1,000 csv files to parquet", func() []contender { return l.converters(l.manyFiles(1000, "csv"), "parquet") }},
		{"orders: 1,000 parquet files to parquet", func() []contender { return l.converters(l.manyFiles(1000, "parquet"), "parquet") }},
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

// workbookSuite has no peer, since theirs are add-ons. It stops at 200,000 rows.
func workbookSuite(l *lab) (all []comparison) {
	if l.size.isHuge() {
		return nil
	}
	rows := min(200_000, l.rows(shapes.Orders))
	alone := func(from, to string, input func() string) comparison {
		return comparison{"orders: " + from + " to " + to, func() []contender { return []contender{l.weft(to, input())} }}
	}
	workbook := func() string {
		text := l.inputOf(shapes.Orders, rows, "csv")
		return l.cached(filepath.Base(text)+".xlsx", func(path string) { execute(l.weftPath, "copy", text, path) })
	}
	for _, format := range formats {
		all = append(all, alone(format, "xlsx", func() string { return l.inputOf(shapes.Orders, rows, format) }), alone("xlsx", format, workbook))
	}
	return append(all, alone("xlsx", "xlsx", workbook))
}
