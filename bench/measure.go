package main

import (
	"cmp"
	"fmt"
	"log"
	"os"
	"os/exec"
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
	// before and after run untimed around each run, to reset and to export what DuckDB cannot read.
	before, after func()
	// convert, if set, makes table from the output.
	convert func()
}

// measure runs the contenders in turn, so that a slow spell hits them alike.
// Smaller holds their results on the size before, if there was one.
func (l *lab) measure(c comparison, smaller results) results {
	check(os.RemoveAll(l.output("")))
	check(os.MkdirAll(l.output(""), 0o777))
	l.used = nil
	contenders := c.contenders()
	fastest, known := smaller.fastestOther()
	others := slices.DeleteFunc(contenders[1:], func(other contender) bool {
		return l.alone || l.size.isHuge() && known && (other.name != fastest.Name || smaller.isSettled())
	})
	contenders = contenders[:1+len(others)]
	for i := range contenders {
		contenders[i].selfTimed = contenders[i].selfTimed && !l.size.isTiny()
	}
	l.dropHugeInputs()
	l.warmInputs()
	execute(l.weftPath, "version") // so that it is in the page cache too
	if l.size.isHuge() {
		return runOnce(contenders)
	}
	measured := runInTurn(contenders, l.runs)
	l.checkAgreement(c.name, contenders)
	return measured
}

// runOnce keeps no output, since two may not fit on the disk.
func runOnce(contenders []contender) (measured results) {
	for _, tool := range contenders {
		tool.after = nil
		measured = append(measured, tool.run())
		check(os.RemoveAll(tool.output))
	}
	return measured
}

// longSeconds is a time that noise changes too little for a repeat to be worth it.
const longSeconds = 3

// runInTurn does not repeat a long run, or a peer that took over twice as long as another.
func runInTurn(contenders []contender, runs int) results {
	all := make([]results, len(contenders))
	medians := make(results, len(contenders))
	for round := range runs {
		fastest, _ := medians.fastestOther()
		for i, tool := range contenders {
			if medians[i].Seconds > longSeconds || round > 0 && i > 0 && medians[i].Seconds > 2*fastest.Seconds {
				continue
			}
			all[i] = append(all[i], tool.run())
			peak := max(medians[i].PeakMiB, all[i][len(all[i])-1].PeakMiB)
			slices.SortFunc(all[i], bySeconds)
			medians[i] = all[i][len(all[i])/2]
			medians[i].PeakMiB = peak
		}
	}
	return medians
}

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
	r := result{Name: c.name, Seconds: time.Since(began).Seconds(), PeakMiB: peakMiB(command.ProcessState), Bytes: sizeOf(c.output)}
	if c.selfTimed {
		var err error
		r.Seconds, err = strconv.ParseFloat(strings.TrimSpace(out.String()), 64)
		check(err)
	}
	if c.after != nil {
		c.after()
	}
	return r
}

// checkAgreement compares a digest of every value, after casting to the types of Weft's output.
func (l *lab) checkAgreement(job string, contenders []contender) {
	weft := contenders[0]
	if weft.table == "" || len(contenders) == 1 {
		return
	}
	for _, c := range contenders {
		if c.convert != nil {
			c.convert()
		}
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
