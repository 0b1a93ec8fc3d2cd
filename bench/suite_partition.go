package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/weft-data/weft/bench/shapes"
)

// partitionSuite is writing datasets, and reading and rewriting a small part of one.
func partitionSuite(l *lab) []comparison {
	trips := func() string { return l.input(shapes.Trips, "csv") }
	derived := func(name, query string) string {
		return l.cached(name+"-"+filepath.Base(trips()), func(path string) {
			execute(l.duckdbPath, "-c", copySQL(fmt.Sprintf(query, trips()), path))
		})
	}
	shuffled := func() string {
		return derived("shuffled", "SELECT *, hash(t) %% 10000 AS cell FROM '%s' t ORDER BY hash(t, 1)")
	}
	days := func(input string) []contender {
		return []contender{
			l.partitioning("Weft", l.weftPath, "copy", input, l.output("Weft"), "--partition", "pickup_at:day"),
			l.partitioning("DuckDB", l.duckdbPath, "-c", fmt.Sprintf(
				"COPY (SELECT *, pickup_at::date AS pickup_at_day FROM '%s') TO '%s' (FORMAT parquet, PARTITION_BY pickup_at_day)", input, l.output("DuckDB"))),
		}
	}
	thousand := func() string {
		input := derived("thousand", "SELECT *, date '2024-01-01' + (hash(t) %% 1000)::int AS day FROM '%s' t")
		dir := l.output("thousand")
		execute(l.weftPath, "copy", input, dir, "--partition", "day:day")
		return dir
	}
	writes := []comparison{
		{"trips: into 30 days", func() []contender { return days(trips()) }},
		{"trips: shuffled, into 30 days", func() []contender { return days(shuffled()) }},
		{"trips: shuffled, into 10,000 partitions with 256 open files", func() []contender {
			return []contender{l.partitioning("Weft", shell(`ulimit -n 256; exec "$@"`, l.weftPath, "copy", shuffled(), l.output("Weft"), "--partition", "cell")...)}
		}},
	}
	if l.size.isTiny() || l.size.isHuge() { // the rest touch one day of many, whatever the size
		return writes
	}
	return append(writes, []comparison{
		{"trips: one day of a thousand, the others unreadable", func() []contender {
			dir := thousand()
			others, err := filepath.Glob(filepath.Join(dir, "*", "*"))
			check(err)
			for _, file := range others {
				if filepath.Base(filepath.Dir(file)) != "day_day=2025-06-01" {
					check(os.Truncate(file, 1))
				}
			}
			return []contender{l.weft("csv", dir, "--window", "2025-06-01")}
		}},
		{"trips: rerun one day of a thousand", func() []contender {
			dir, day := thousand(), l.output("day.csv")
			execute(l.weftPath, "copy", dir, day, "--window", "2025-06-01")
			return []contender{{name: "Weft", command: []string{l.weftPath, "copy", day, dir, "--window", "2025-06-01"}}}
		}},
	}...)
}

// partitioning is a command that writes a Hive-style directory of Parquet files.
func (l *lab) partitioning(name string, command ...string) contender {
	return contender{name: name, command: command, output: l.output(name), table: fmt.Sprintf("'%s/*/*.parquet'", l.output(name))}
}
