package main

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/weft-data/weft/bench/shapes"
)

// size is how large the inputs are: a number of rows, or of bytes as text.
type size struct {
	name        string
	rows, bytes int
}

func parseSize(text string) (size, error) {
	for unit, bytes := range map[string]int{"MB": 1e6, "GB": 1e9} {
		if digits, ok := strings.CutSuffix(text, unit); ok {
			n, err := strconv.Atoi(digits)
			return size{name: digits + " " + unit, bytes: n * bytes}, err
		}
	}
	rows, err := strconv.Atoi(text)
	return size{name: fmt.Sprint(rows, " rows"), rows: rows}, err
}

func (s size) rowsOf(shape shapes.Shape) int { return s.rows + s.bytes/shape.RowBytes }

// isTiny reports whether a process's start is most of the job. Python's start then counts too.
func (s size) isTiny() bool { return s.bytes == 0 && s.rows <= 1000 }

// isHuge reports whether each job is run only once, on a tenth of the rows
// repeated ten times, beside the fastest peer, and without comparing the outputs.
func (s size) isHuge() bool { return s.bytes > 1e9 }
