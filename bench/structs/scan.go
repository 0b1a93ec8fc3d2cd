package main

import (
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"

	"github.com/jszwec/csvutil"

	"github.com/weft-data/weft"
)

// tally is what a loop over orders keeps.
type tally struct{ rows, quantity, text int64 }

func (t *tally) add(o *order) {
	t.rows, t.quantity, t.text = t.rows+1, t.quantity+o.Quantity, t.text+int64(len(o.Comment))
}

// scan times a loop over the rows, and then takes its memory in a process of its own.
func (r *race) scan(o orders) error {
	const name = "Scan of CSV"
	r.err = errors.Join(r.err, warm(o.csv))
	r.run(task{
		name: name, peer: "csvutil's Decoder", rows: o.rows,
		weft:  func() (any, error) { return scanWeft(o.csv) },
		rival: func() (any, error) { return withCSV(o.csv, scanCSV) },
		check: func(got any) error {
			if got != o.tally {
				return errDiffer
			}
			return nil
		},
	})
	if !r.wants(name) || o.rows != *largeRows {
		return r.err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	child := exec.CommandContext(ctx, self, "-scan", o.csv)
	child.Stdout, child.Stderr = os.Stdout, os.Stderr
	return child.Run()
}

func printScanMemory() error {
	sum, err := scanWeft(*scanFile)
	if err != nil {
		return err
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	fmt.Printf("\nScanning %d rows took at most %d MiB, all that Go asked of the system.\n", sum.rows, memory.Sys>>20)
	return nil
}

func scanWeft(path string) (sum tally, _ error) {
	for row, err := range weft.Scan[order](ctx, path) {
		if err != nil {
			return sum, err
		}
		sum.add(&row)
	}
	return sum, nil
}

func scanCSV(reader *csv.Reader) (any, error) {
	var sum tally
	err := decodeEach(reader, sum.add)
	return sum, err
}

func decodeEach(reader *csv.Reader, use func(*order)) error {
	var row order
	decoder, err := csvutil.NewDecoder(reader)
	for err == nil {
		if err = decoder.Decode(&row); err == nil {
			use(&row)
		}
	}
	return unlessEOF(err)
}
