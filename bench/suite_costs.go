package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/weft-data/weft/bench/shapes"
)

// commandSuite is the commands that write no table, and the other interfaces.
func commandSuite(l *lab) []comparison {
	beside := func(name, sql string, args func(input string) []string) comparison {
		return comparison{"orders: " + name, func() []contender {
			input := l.input(shapes.Orders, "csv")
			return []contender{
				{name: "Weft", command: append([]string{l.weftPath}, args(input)...)},
				{name: "DuckDB", command: []string{l.duckdbPath, "-c", fmt.Sprintf(sql, input)}},
			}
		}}
	}
	return []comparison{
		beside("head", "FROM '%s' LIMIT 10", func(input string) []string { return []string{"head", input} }),
		beside("schema from every row", "DESCRIBE FROM read_csv('%s', sample_size = -1)", func(input string) []string { return []string{"schema", input} }),
		beside("check", "SELECT count(COLUMNS(*)) FROM '%s'", func(input string) []string { return []string{"check", input, "--schema", l.ordersSchema()} }),
		{"orders: csv to parquet from YAML", func() []contender {
			input := l.input(shapes.Orders, "csv")
			tools := l.converters(input, "parquet")
			job := fmt.Sprintf("version: 1\nsource: {type: file, path: %q}\nsink: {type: file, path: %q}\n", input, tools[0].output)
			check(os.WriteFile(l.output("job.yaml"), []byte(job), 0o666))
			tools[0].command = []string{l.weftPath, "run", l.output("job.yaml")}
			return tools
		}},
		{"orders: csv to parquet from Go", func() []contender {
			input, program := l.input(shapes.Orders, "csv"), l.output("gocopy")
			execute("go", "build", "-o", program, "./bench/gocopy")
			tools := l.converters(input, "parquet")
			tools[0].command = []string{program, input, tools[0].output}
			return tools
		}},
	}
}

// costSuite sets Weft on a harder job beside Weft on the plain one.
func costSuite(l *lab) []comparison {
	plain := func() string { return l.input(shapes.Orders, "csv") }
	cost := func(name string, sameRows bool, args func() []string) comparison {
		return comparison{"cost of " + name, func() []contender {
			harder := l.weft("parquet", args()...)
			if !sameRows {
				harder.table = ""
			}
			return []contender{harder, l.weftAs("plain", "parquet", plain())}
		}}
	}
	edit := func(name, filter, input string) string {
		return l.cached(name+"-"+filepath.Base(input), func(path string) { script(filter+` < "$1" > "$2"`, input, path) })
	}
	edited := func(name, filter string) string {
		if !l.size.isHuge() {
			return edit(name, filter, plain())
		}
		return l.cached(name+"-"+filepath.Base(plain()), func(path string) {
			repeatText(edit(name, filter, l.inputOf(shapes.Orders, l.rows(shapes.Orders)/10, "csv")), path)
		})
	}
	saved := func(name, filter string) comparison {
		return cost(name, true, func() []string { return []string{edited(name, filter)} })
	}
	return []comparison{
		cost("a type change in the last row", false, func() []string { return []string{edit("late", `sed '$s/^/x/'`, plain())} }),
		cost("one thread", true, func() []string { return []string{"--threads", "1", plain()} }),
		cost("a declared schema", true, func() []string { return []string{"--schema", l.ordersSchema(), plain()} }),
		cost("1% rejects", false, func() []string {
			return []string{"--schema", l.ordersSchema(), "--rejects", l.output("rejects.jsonl"), edited("rejects", `awk 'NR % 100 == 0 { printf "x" } 1'`)}
		}),
		{"the disk alone: copying the CSV with a sync", func() []contender {
			output := l.output("copy")
			return []contender{{name: "dd", command: []string{"dd", "if=" + plain(), "of=" + output, "bs=1M", "conv=fsync"}, output: output}}
		}},
		saved("semicolons", `tr , ';'`),
		saved("CRLF", `awk '{ printf "%s\r\n", $0 }'`),
		saved("quote-all", `sed 's/,/","/g; s/.*/"&"/'`),
	}
}

func (l *lab) ordersSchema() string {
	return l.cached("orders.yaml", func(path string) {
		check(os.WriteFile(path, []byte(execute(l.weftPath, "schema", l.inputOf(shapes.Orders, 100, "csv"))), 0o666))
	})
}
