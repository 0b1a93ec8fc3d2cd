package main

import (
	"cmp"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// comparison is one job, done by Weft and then by each peer.
type comparison struct {
	name       string
	contenders func() []contender // Weft first
}

// contender is one tool's way to do a job.
type contender struct {
	name    string
	command []string
	// output is the file or directory that it writes, which is removed before each run.
	output string
	// table is SQL by which DuckDB reads the result, to compare it with Weft's. Empty skips that.
	table string
	// typedLike, if set for Weft, is the table whose column types all results are cast to.
	typedLike string
	// selfTimed says that the command prints its own seconds, leaving out Python's start.
	selfTimed bool
	// before and after run untimed around each run, to reset and to check what DuckDB cannot read.
	before, after func()
}

type result struct {
	name    string
	seconds float64
	peakMiB int64
	bytes   int64
}

// measure runs the contenders in turn, so that a slow spell hits them alike.
func (l *lab) measure(c comparison, runs int) []result {
	check(os.RemoveAll(l.output("")))
	check(os.MkdirAll(l.output(""), 0o777))
	contenders := c.contenders()
	if l.alone {
		contenders = contenders[:1]
	}
	contenders[0].run() // untimed, so that every tool finds the input in the page cache
	all := make([][]result, len(contenders))
	for range runs {
		for i, tool := range contenders {
			all[i] = append(all[i], tool.run())
		}
	}
	l.checkAgreement(c.name, contenders)
	medians := make([]result, len(all))
	for i, results := range all {
		slices.SortFunc(results, bySeconds)
		medians[i] = results[len(results)/2]
		for _, r := range results {
			medians[i].peakMiB = max(medians[i].peakMiB, r.peakMiB)
		}
	}
	return medians
}

func bySeconds(a, b result) int { return cmp.Compare(a.seconds, b.seconds) }

func (c contender) run() result {
	check(os.RemoveAll(c.output))
	if c.before != nil {
		c.before()
	}
	execute("sync") // so that nobody pays for the last tool's unwritten pages
	command := exec.Command(c.command[0], c.command[1:]...)
	var out, errors strings.Builder
	command.Stdout, command.Stderr = &out, &errors
	began := time.Now()
	if err := command.Run(); err != nil {
		log.Fatalf("%s: %v\n%s", command, err, &errors)
	}
	r := result{name: c.name, seconds: time.Since(began).Seconds(), peakMiB: peakMiB(command.ProcessState), bytes: sizeOf(c.output)}
	if c.selfTimed {
		var err error
		r.seconds, err = strconv.ParseFloat(strings.TrimSpace(out.String()), 64)
		check(err)
	}
	if c.after != nil {
		c.after()
	}
	return r
}

func sizeOf(path string) (bytes int64) {
	if path == "" {
		return 0
	}
	check(filepath.WalkDir(path, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			bytes += info.Size()
		}
		return err
	}))
	return bytes
}

// checkAgreement compares a digest of every value, after casting to the types of Weft's output.
func (l *lab) checkAgreement(job string, contenders []contender) {
	weft := contenders[0]
	if weft.table == "" || len(contenders) == 1 {
		return
	}
	var values []string
	for column := range strings.Lines(l.query(fmt.Sprintf("SELECT column_name, column_type FROM (DESCRIBE FROM %s)", cmp.Or(weft.typedLike, weft.table)))) {
		name, sqlType, _ := strings.Cut(strings.TrimSpace(column), "|")
		value := fmt.Sprintf("CAST(%q AS %s)", name, sqlType)
		if sqlType == "VARCHAR" {
			value = fmt.Sprintf("nullif(%s, '')", value) // pyarrow reads an empty cell as ""
		}
		values = append(values, value)
	}
	digest := func(c contender) string {
		return l.query(fmt.Sprintf("SELECT count(*), sum(hash(%s)) FROM %s", strings.Join(values, ", "), c.table))
	}
	want := digest(weft)
	for _, peer := range contenders[1:] {
		if peer.table == "" {
			continue
		}
		if got := digest(peer); got != want {
			log.Fatalf("%s: the outputs differ: %s has rows|digest %s, and %s has %s", job, peer.name, got, weft.name, want)
		}
	}
}

const tableHeader = "| Job | Weft (s) | Beside (s) | Ratio | Weft (MiB) | Fastest other (MiB) | Size |\n|---|--:|---|--:|--:|--:|--:|"

// tableRow gives the fastest other tool's time over Weft's, and Weft's output size over the first other's.
func tableRow(job string, results []result) string {
	weft, peers := results[0], results[1:]
	if len(peers) == 0 {
		return fmt.Sprintf("| %s | %.3g | | | %d | | |", job, weft.seconds, weft.peakMiB)
	}
	var times []string
	for _, peer := range peers {
		times = append(times, fmt.Sprintf("%s %.3g", peer.name, peer.seconds))
	}
	size := ""
	if weft.bytes > 0 && peers[0].bytes > 0 {
		size = fmt.Sprintf("%.2f", float64(weft.bytes)/float64(peers[0].bytes))
	}
	fastest := slices.MinFunc(peers, bySeconds)
	return fmt.Sprintf("| %s | %.3g | %s | **%.2f** | %d | %d | %s |",
		job, weft.seconds, strings.Join(times, ", "), fastest.seconds/weft.seconds, weft.peakMiB, fastest.peakMiB, size)
}
