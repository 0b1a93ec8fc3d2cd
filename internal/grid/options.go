// Package grid turns rows of cells into a table, for CSV and workbooks alike.
//
// A format shows its first rows to [Options.FindHeader], and feeds the rest to a
// [Loader] in blocks. [Options] has the Merge and Plan of a chunked.Parser.
package grid

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/weft-data/weft/format"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/schema"
)

// Options is a checked [format.ReadOptions].
type Options struct {
	format.ReadOptions
	// FirstRow and LastRow bound the rows to read, counted from 1. The format
	// skips the others. Each is 0 when the user set no bound.
	FirstRow, LastRow int64
	// FirstColumn and Columns are the cells of each row that a range keeps, the
	// first counted from 0. The format leaves out the others. Columns is 0 for all.
	FirstColumn, Columns int

	headerRows int // 0 to look for the header
	locale     value.Locale
}

// NewOptions checks the options that all grids share.
func NewOptions(read format.ReadOptions) (*Options, error) {
	o := &Options{ReadOptions: read}
	if err := errors.Join(o.takeRange(), o.takeHeaderRow(), o.takeLocale()); err != nil {
		return nil, err
	}
	if o.SkipFooter < 0 {
		return nil, errors.New("--skip-footer takes a number of rows, 0 or more")
	}
	return o, nil
}

func (o *Options) takeLocale() (err error) {
	o.locale, err = value.NewLocale(o.Decimal, o.DateFormat)
	return err
}

func (o *Options) takeHeaderRow() error {
	if o.HeaderRow == "" {
		return nil
	}
	if o.NoHeader {
		return errors.New("--header-row and --no-header contradict each other")
	}
	from, to, several := strings.Cut(o.HeaderRow, "-")
	if !several {
		to = from
	}
	first, last := rowNumber(from), rowNumber(to)
	if first < 1 || last < first || last-first >= SampleRows/2 {
		return fmt.Errorf("--header-row takes a line, as in 3, or a few, as in 3-4, not %q", o.HeaderRow)
	}
	if first < o.FirstRow || o.LastRow > 0 && last > o.LastRow {
		return fmt.Errorf("--header-row %s lies outside --range %s", o.HeaderRow, o.Range)
	}
	o.FirstRow, o.headerRows = first, int(last-first+1)
	return nil
}

// rowNumber returns 0 for text that is no number.
func rowNumber(text string) int64 {
	n, _ := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
	return n
}

var rangePattern = regexp.MustCompile(`^([A-Z]{1,3})([1-9]\d{0,11})?:([A-Z]{1,3})([1-9]\d{0,11})?$`)

func (o *Options) takeRange() error {
	if o.Range == "" {
		return nil
	}
	if parts := rangePattern.FindStringSubmatch(strings.ToUpper(strings.ReplaceAll(o.Range, "$", ""))); parts != nil {
		o.FirstColumn, o.FirstRow, o.LastRow = columnNumber(parts[1])-1, rowNumber(parts[2]), rowNumber(parts[4])
		o.Columns = columnNumber(parts[3]) - o.FirstColumn
	}
	if o.Columns < 1 || o.FirstColumn+o.Columns > schema.MaxColumns || cmp.Or(o.LastRow, o.FirstRow) < o.FirstRow {
		return fmt.Errorf("--range takes the top left and bottom right cell, as in A5:F15, or A5:F for all rows, not %q", o.Range)
	}
	if o.FirstRow > 0 {
		o.headerRows = 1
	}
	return nil
}

func columnNumber(letters string) (n int) {
	for _, letter := range letters {
		n = n*26 + int(letter-'A') + 1
	}
	return n
}
