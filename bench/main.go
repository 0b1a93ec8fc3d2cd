// Bench times Weft beside its peers on the same inputs, checks that their outputs
// agree, and prints the ratios. Run it from the repository's root:
//
//	go run ./bench                     # CSV and JSON Lines to Parquet
//	go run ./bench -suite all -mb 40   # everything, on smaller inputs
package main

import (
	"flag"
	"fmt"
	"log"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// suites lists the groups of comparisons. A suite makes no input until a
// comparison's contenders are asked for.
var suites = map[string]func(*lab) []comparison{
	"main":       mainSuite,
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
	log.SetFlags(0)
	names := slices.Sorted(maps.Keys(suites))
	l := &lab{}
	suite := flag.String("suite", "main", "all, or some of "+strings.Join(names, ","))
	only := flag.String("only", "", "run the comparisons that match this regular expression")
	runs := flag.Int("runs", 3, "timed runs of each tool, in turn; the median counts")
	flag.StringVar(&l.dir, "dir", "bench/.work", "where peers, inputs and outputs are kept")
	flag.IntVar(&l.megabytes, "mb", 300, "size of a generated input")
	flag.IntVar(&l.fixedRows, "rows", 0, "rows in a generated input, instead of -mb")
	flag.Uint64Var(&l.seed, "seed", 1, "seed of the generated inputs")
	flag.BoolVar(&l.alone, "alone", false, "run only Weft")
	flag.Parse()
	if *suite != "all" {
		names = strings.Split(*suite, ",")
	}
	chosen, err := regexp.Compile(*only)
	check(err)
	l.setUp()
	fmt.Println(tableHeader)
	for _, name := range names {
		if suites[name] == nil {
			log.Fatalf("there is no suite %q", name)
		}
		for _, c := range suites[name](l) {
			if chosen.MatchString(c.name) {
				fmt.Println(tableRow(c.name, l.measure(c, *runs)))
			}
		}
	}
}

// check ends the benchmark on any failure, since a figure from a failed run means nothing.
func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
