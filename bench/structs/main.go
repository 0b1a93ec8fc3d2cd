// Command structs times Weft's typed reads and writes beside csvutil and parquet-go.
//
// Every contestant reads the same file or writes the same structs to memory, and
// what it made is checked. The figures are the medians of alternating runs.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"
	"runtime"
	"runtime/pprof"
	"slices"
	"time"
)

func main() {
	large := flag.Int("rows", 1_000_000, "rows in the large table")
	runs := flag.Int("runs", 5, "runs of each contestant on the large table")
	only := flag.String("only", "", "a regular expression for the tasks to run")
	profile := flag.String("cpuprofile", "", "a file for a CPU profile")
	flag.Parse()
	if err := run(*large, *runs, *only, *profile); err != nil {
		log.Fatal(err)
	}
}

func run(large, runs int, only, profile string) error {
	const small, smallRuns = 100, 501
	wanted, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	if profile != "" {
		file, err := os.Create(profile)
		if err != nil {
			return err
		}
		defer file.Close()
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	fmt.Printf("%d cores\n\n| Task | Rows | Weft | Peer | Peer's time | Ratio |\n|---|--:|--:|---|--:|--:|\n", runtime.GOMAXPROCS(0))
	if err := compareAll(large, runs, wanted); err != nil {
		return err
	}
	return compareAll(small, smallRuns, wanted)
}

func compareAll(rows, runs int, wanted *regexp.Regexp) error {
	dir, err := os.MkdirTemp("", "weft-structs-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	inputs, err := prepare(dir, rows)
	if err != nil {
		return err
	}
	for _, task := range tasks(inputs) {
		if !wanted.MatchString(task.name) {
			continue
		}
		times, err := measure(runs, task.contestants())
		if err != nil {
			return fmt.Errorf("%s: %w", task.name, err)
		}
		fmt.Printf("| %s | %d | %v | %s | %v | %.2f |\n",
			task.name, rows, round(times[0]), task.peer, round(times[1]), times[1].Seconds()/times[0].Seconds())
	}
	return nil
}

// contestant does the timed work, and returns a check of its result.
type contestant func() (check func() error, err error)

// measure returns each contestant's median time.
func measure(runs int, contestants [2]contestant) (medians [2]time.Duration, err error) {
	var times [2][]time.Duration
	for i := range runs {
		for c, work := range contestants {
			if i == 0 || times[c][0] > 50*time.Millisecond {
				runtime.GC() // no one pays for another's garbage
			}
			start := time.Now()
			check, err := work()
			times[c] = append(times[c], time.Since(start))
			if err == nil && i == 0 {
				err = check()
			}
			if err != nil {
				return medians, err
			}
		}
	}
	for c := range times {
		slices.Sort(times[c])
		medians[c] = times[c][runs/2]
	}
	return medians, nil
}

func round(d time.Duration) time.Duration {
	if d > 10*time.Millisecond {
		return d.Round(time.Millisecond)
	}
	return d.Round(time.Microsecond)
}
