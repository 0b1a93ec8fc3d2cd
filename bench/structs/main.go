// Command structs times Weft's Go API beside csvutil, parquet-go and arrow-go.
//
// Both contestants of a task read the same file, which the peer wrote, or write the same
// values to memory, since Weft syncs a file and the peers do not. What each made is checked.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"
	"runtime"
	"runtime/pprof"
)

var (
	largeRows = flag.Int("rows", 3_000_000, "rows in the large table; maps, payments and sessions take a fifth")
	largeRuns = flag.Int("runs", 3, "most runs of each contestant on the large table; 0 leaves it out")
	smallRuns = flag.Int("small", 501, "runs of each contestant on the table of 100 rows; 0 leaves it out")
	seed      = flag.Uint64("seed", 1, "the seed of the tables")
	only      = flag.String("only", "", "a regular expression for the tasks to run")
	profile   = flag.String("cpuprofile", "", "a file for a CPU profile")
	scanFile  = flag.String("scan", "", "only scan this file of orders, and print the memory that it took")
)

func main() {
	flag.Parse()
	work := compareAll
	if *scanFile != "" {
		work = printScanMemory
	}
	if err := profiled(work); err != nil {
		log.Fatal(err)
	}
}

func profiled(work func() error) error {
	if *profile == "" {
		return work()
	}
	file, err := os.Create(*profile)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := pprof.StartCPUProfile(file); err != nil {
		return err
	}
	defer pprof.StopCPUProfile()
	return work()
}

func compareAll() error {
	const smallRows = 100
	wanted, err := regexp.Compile(*only)
	if err != nil {
		return err
	}
	fmt.Printf("%d cores, seed %d\n\n| Task | Rows | Weft | Peer | Peer's time | Ratio |\n|---|--:|--:|---|--:|--:|\n", runtime.GOMAXPROCS(0), *seed)
	// The small tables go first, while the heap is as small as their programs' would be.
	if err := compare(smallRows, smallRows, *smallRuns, wanted); err != nil {
		return err
	}
	return compare(*largeRows, *largeRows/5, *largeRuns, wanted)
}

// compare runs the tasks at one size. fewer is for rows that take far more memory.
func compare(rows, fewer, runs int, wanted *regexp.Regexp) error {
	if runs == 0 {
		return nil
	}
	dir, err := os.MkdirTemp("", "weft-structs-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	r := &race{dir: dir, runs: runs, wanted: wanted}
	r.payments(fewer)
	r.sessions(fewer)
	r.maps(fewer)
	all := r.newOrders(rows)
	r.structs(all)
	r.arrow(all)
	r.columns(all)
	return r.scan(all)
}
