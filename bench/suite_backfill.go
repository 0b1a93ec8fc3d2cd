package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/weft-data/weft/bench/shapes"
)

// backfillDays makes the seconds of a backfill read as its milliseconds for each partition.
const backfillDays = 1000

// backfillSuite sets a backfill of one-row partitions beside one run over the
// same window. With so few rows, its time is the runner's overhead.
func backfillSuite(l *lab) []comparison {
	if l.size.isHuge() {
		return nil
	}
	days := min(l.rows(shapes.Orders), backfillDays)
	first := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	day := func(i int) string { return first.AddDate(0, 0, i).Format(time.DateOnly) }
	window := day(0) + ".." + day(days-1)
	contenderFor := func(name, command string, flags ...string) contender {
		input := l.cached(fmt.Sprint("days-", days), func(dir string) {
			check(os.Mkdir(dir, 0o777))
			for i := range days {
				check(os.WriteFile(filepath.Join(dir, day(i)+".csv"), fmt.Appendf(nil, "at,v\n%s,%d\n", day(i), i), 0o666))
			}
		})
		file, output := l.output(command+".yaml"), l.output(command)
		check(os.WriteFile(file, fmt.Appendf(nil, "version: 1\npartition: {column: at, every: day}\nsource: {type: file, path: %q}\nsink: {type: dataset, path: %q}\n",
			filepath.Join(input, "{partition}.csv"), output), 0o666))
		return contender{
			name: name, command: append([]string{l.weftPath, command, file, "--window", window, "--quiet"}, flags...),
			output: output, table: fmt.Sprintf("read_parquet('%s/*/*.parquet')", output),
		}
	}
	name := func(runner string) string { return "backfill of one-row partitions " + runner }
	comparisons := []comparison{{name("in the local pool"), func() []contender {
		return []contender{contenderFor("Weft", "backfill"), contenderFor("one run", "run")}
	}}}
	address := os.Getenv("WEFT_TEST_TEMPORAL")
	if address == "" {
		log.Print(`leaving out Temporal: eval "$(scripts/test-servers start temporal)" starts it`)
		return comparisons
	}
	return append(comparisons, comparison{name("on Temporal"), func() []contender {
		meeting := []string{"--temporal", address, "--task-queue", rand.Text()}
		submitted := contenderFor("Weft", "backfill", meeting...)
		var stop func()
		submitted.before, submitted.after = func() { stop = l.startWorker(meeting) }, func() { stop() }
		return []contender{submitted, contenderFor("one run", "run")}
	}})
}

func (l *lab) startWorker(flags []string) (stop func()) {
	ctx, kill := context.WithCancel(context.Background())
	worker := exec.CommandContext(ctx, l.weftPath, append([]string{"worker", "--root", l.dir, "--quiet"}, flags...)...)
	worker.Stderr = os.Stderr
	check(worker.Start())
	return func() {
		kill()
		_ = worker.Wait() // it was killed
	}
}
