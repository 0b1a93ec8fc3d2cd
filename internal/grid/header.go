package grid

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// SampleRows is how many of its first rows a format shows to FindHeader.
const SampleRows = 64

// Sample is the start of an input, from [Options.FirstRow] on.
type Sample struct {
	Source string
	// Rows have as many cells as were written. A workbook pads them to one length.
	Rows []Row
	// Semicolons says that the delimiter suggests decimal commas.
	Semicolons bool
}

// Header is the columns of one input. It is not changed once it is found.
type Header struct {
	Names []string
	// Named is how many columns there are up to the last that has a name. A row
	// may leave out the others, which are dropped if they never have a value.
	Named int
	// Rows is how many rows of the sample come before the data.
	Rows int

	source  string
	options *Options
	locale  value.Locale
	columns []column
	notices []batch.Notice
	top     []Row // the first rows of data
}

// FindHeader skips titles, and names the columns.
func (o *Options) FindHeader(sample Sample, request batch.Request) (*Header, error) {
	h := &Header{source: sample.Source, options: o, locale: o.locale}
	h.locale.Semicolons = sample.Semicolons
	at := slices.IndexFunc(sample.Rows, func(row Row) bool { return !row.IsEmpty() })
	if at < 0 {
		return nil, o.emptyError(sample.Source)
	}
	if o.headerRows == 0 && !o.NoHeader {
		at += h.skipTitles(sample.Rows[at:])
	}
	if o.NoHeader {
		width, _ := UsualWidth(sample.Rows)
		h.Names = make([]string, max(width, len(sample.Rows[at].Cells)))
		h.top = withValues(sample.Rows)
	} else {
		h.Rows = min(at+max(o.headerRows, 1), len(sample.Rows))
		h.Names = joinNames(sample.Rows[at:h.Rows])
		h.top = withValues(sample.Rows[h.Rows:])
		h.allowTrailingSeparators()
		h.doubt(sample.Rows[at])
	}
	if len(h.Names) > schema.MaxColumns {
		return nil, fmt.Errorf("%s: %d columns are more than the limit of %d", sample.Rows[at].Position, len(h.Names), schema.MaxColumns)
	}
	h.completeNames()
	return h, h.declare(request)
}

func (o *Options) emptyError(source string) error {
	switch {
	case o.Range != "":
		return fmt.Errorf("%s is empty in --range %s", source, o.Range)
	case o.HeaderRow != "":
		return fmt.Errorf("%s is empty from --header-row %s on", source, o.HeaderRow)
	}
	return fmt.Errorf("%s is empty: it has no header and no rows", source)
}

func (h *Header) notify(topic, format string, args ...any) {
	h.notices = append(h.notices, batch.Notice{Topic: topic, Message: h.source + ": " + fmt.Sprintf(format, args...)})
}

// joinNames reads a header of one or more rows. A name in an upper row also
// stands over the unnamed cells to its right, as a merged cell does.
func joinNames(rows []Row) []string {
	width := len(slices.MaxFunc(rows, func(a, b Row) int { return cmp.Compare(len(a.Cells), len(b.Cells)) }).Cells)
	names := make([]string, width)
	parts := make([]string, len(rows))
	for column := range names {
		top := slices.IndexFunc(rows, func(row Row) bool { return !isBlank(row.cell(column)) })
		if top < 0 {
			clear(parts)
			continue
		}
		for level := top; level < len(rows); level++ {
			parts[level] = strings.TrimSpace(rows[level].cell(column))
		}
		names[column] = strings.Join(slices.DeleteFunc(slices.Clone(parts), isBlank), " ")
	}
	return names
}

// allowTrailingSeparators adds unnamed columns when every row ends in separators
// that the header lacks. One such row alone may have had its values shifted.
func (h *Header) allowTrailingSeparators() {
	width, count := UsualWidth(h.top)
	if width <= len(h.Names) || count < len(h.top)-h.options.SkipFooter {
		return
	}
	for _, row := range h.top {
		if !(Row{Cells: row.Cells[min(len(h.Names), len(row.Cells)):]}).IsEmpty() {
			return
		}
	}
	h.Names = append(h.Names, make([]string, width-len(h.Names))...)
}

// completeNames gives empty and repeated names new ones that displace no real name.
func (h *Header) completeNames() {
	for h.Named = len(h.Names); h.Named > 0 && h.Names[h.Named-1] == "" && !h.options.NoHeader; {
		h.Named--
	}
	given := slices.DeleteFunc(slices.Clone(h.Names), func(name string) bool { return name == "" })
	next := [2]int{0, len(given)} // of the real names and of the made-up ones
	for column, name := range h.Names {
		if name == "" {
			given = append(given, fmt.Sprint("column_", column+1))
		}
	}
	unique := vector.UniqueNames(given)
	h.columns = make([]column, len(h.Names))
	for i, name := range h.Names {
		from := &next[0]
		if name == "" {
			from = &next[1]
		}
		h.Names[i] = unique[*from]
		*from++
		h.columns[i] = column{name: h.Names[i], optional: i >= h.Named}
		if !h.options.NoHeader && name != h.Names[i] {
			h.columns[i].renamed = h.renaming(i, name)
		}
	}
}

func (h *Header) renaming(column int, name string) string {
	cause := "has no name"
	if name != "" {
		cause = fmt.Sprintf("repeats the name %q", name)
	}
	return fmt.Sprintf("%s: column %d %s and is called %q; --rename gives it another", h.source, column+1, cause, h.Names[column])
}
