// Bench times Weft beside its peers on the same inputs, checks that their outputs
// agree, and prints the ratios. Run it from the repository's root:
//
//	go run ./bench                                  # CSV and JSON Lines to Parquet
//	go run ./bench -suite all -sizes 100,300MB,3GB  # the whole matrix
package main

import (
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// suites lists the groups of comparisons for the lab's size. A suite makes no
// input until a comparison's contenders are asked for.
var suites = map[string]func(*lab) []comparison{
	"main":       mainSuite,
	"text":       textSuite,
	"formats":    formatSuite,
	"streams":    streamSuite,
	"commands":   commandSuite,
	"databases":  databaseSuite,
	"backfill":   backfillSuite,
	"costs":      costSuite,
	"xlsx":       workbookSuite,
	"partitions": partitionSuite,
}

func main() {
	log.SetFlags(log.Ltime)
	names := slices.Sorted(maps.Keys(suites))
	l := &lab{matrix: matrix{}}
	suite := flag.String("suite", "main", "all, or some of "+strings.Join(names, ","))
	sizeList := flag.String("sizes", "300MB", "sizes of the inputs, in rows, MB or GB, the smallest first")
	only := flag.String("only", "", "run the comparisons that match this regular expression")
	resume := flag.Bool("resume", false, "keep the last run's results, and time only what they lack")
	flag.IntVar(&l.runs, "runs", 3, "timed runs of each tool, in turn; the median counts")
	flag.StringVar(&l.dir, "dir", "bench/.work", "where peers, inputs and outputs are kept")
	flag.Uint64Var(&l.seed, "seed", 1, "seed of the generated inputs")
	flag.BoolVar(&l.alone, "alone", false, "run only Weft")
	flag.Parse()
	if *suite != "all" {
		names = strings.Split(*suite, ",")
	}
	var sizes []size
	for text := range strings.SplitSeq(*sizeList, ",") {
		s, err := parseSize(text)
		check(err)
		sizes = append(sizes, s)
	}
	chosen, err := regexp.Compile(*only)
	check(err)
	l.setUp()
	if *resume {
		l.matrix = loadMatrix(l.resultsPath())
	}
	for _, name := range names {
		if suites[name] == nil {
			log.Fatalf("there is no suite %q", name)
		}
		jobs := l.runSuite(suites[name], sizes, chosen)
		fmt.Printf("\n%s\n\n", name)
		l.matrix.print(os.Stdout, jobs, sizes)
	}
}

func (l *lab) resultsPath() string { return filepath.Join(l.dir, "results.json") }

// runSuite adds to the matrix, and returns the names of the chosen jobs.
func (l *lab) runSuite(suite func(*lab) []comparison, sizes []size, chosen *regexp.Regexp) (jobs []string) {
	for i, s := range sizes {
		l.size = s
		for _, c := range suite(l) {
			if !chosen.MatchString(c.name) {
				continue
			}
			if !slices.Contains(jobs, c.name) {
				jobs = append(jobs, c.name)
			}
			if known := l.matrix[c.name]; known[s.name] == nil {
				measured := l.measure(c, known[sizes[max(0, i-1)].name])
				log.Printf("%s, %s: %s (%s)", c.name, s.name, measured.summary(s), measured.others())
				l.matrix.add(c.name, s, measured)
				l.matrix.save(l.resultsPath())
			}
		}
	}
	return jobs
}

// check ends the benchmark on any failure, since a figure from a failed run means nothing.
func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
