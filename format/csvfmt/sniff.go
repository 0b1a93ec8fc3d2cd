package csvfmt

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/grid"
)

// sample is the first records of a file under one dialect.
type sample struct {
	dialect
	rows   []grid.Row
	flaws  []flaw
	starts []int  // of each row in the text, and the end of the last
	filled int    // rows with a value
	rival  string // another delimiter that fits as well
}

// takeSample reads whole records from the start of text, no more than the given number.
func takeSample(d dialect, text []byte, rows int64, at batch.Position) *sample {
	const window, mostRows = 4 << 10, 64 * grid.SampleRows
	s := &sample{dialect: d, rows: make([]grid.Row, 0, grid.SampleRows), flaws: make([]flaw, 0, grid.SampleRows), starts: make([]int, 1, grid.SampleRows+1)}
	t := newTokenizer(&s.dialect)
	defer t.release()
	for done := 0; done < len(text); {
		length := t.scan(text[done:], window)
		cells, oneLineEach := t.strings(), countLines(text[done:done+length]) == int64(len(t.records))
		for i := range t.records {
			start, end := t.bounds(i)
			row := grid.Row{Position: at, Cells: cells[start.cells:end.cells:end.cells]}
			s.rows, s.flaws, s.starts = append(s.rows, row), append(s.flaws, t.flawOf(i)), append(s.starts, done+int(end.end))
			if oneLineEach {
				at.Line++
			} else {
				at.Line += countLines(text[done:][start.end:end.end])
			}
			if !row.IsEmpty() {
				s.filled++
			}
			if s.filled == grid.SampleRows || int64(len(s.rows)) == min(rows, mostRows) {
				return s
			}
		}
		done += length
	}
	return s
}

// fitness says how well a delimiter explains a sample. Greater is better, field by field.
type fitness struct{ score, earliness, width int }

func (f fitness) compare(other fitness) int {
	return cmp.Or(f.score-other.score, f.earliness-other.earliness, f.width-other.width)
}

// fitness rewards rows that split, and split alike. Only titles, at the top, may fail to.
func (s *sample) fitness(titles bool) (f fitness, plausible bool) {
	rows := make([]grid.Row, 0, len(s.rows))
	var split, unsplit int
	for i, row := range s.rows {
		switch {
		case len(row.Cells) < 2 && row.IsEmpty():
		case len(row.Cells) > 1 && s.flaws[i] != textAfterQuote:
			rows, split = append(rows, row), split+1
		case split == 0:
			f.earliness--
		default:
			unsplit++
		}
	}
	width, alike := grid.UsualWidth(rows)
	f.score, f.width = split+alike-2*unsplit, width
	return f, split > 0 && (f.earliness == 0 || titles && alike > 1 && split > unsplit)
}

// candidates are in order of preference: the rarer a character is in text, the
// likelier it is to be a delimiter.
var candidates = []string{"\t", ";", "|", ","}

// sniff samples the text under the delimiter that fits it best. The text may end
// within a record unless it is complete.
func (p *parser) sniff(d dialect, text []byte, complete bool, rows int64, at batch.Position) *sample {
	under := func(delimiter string) *sample {
		if d.delimiter = delimiter; complete {
			return takeSample(d, text, rows, at)
		}
		return takeSample(d, text[:d.lastBoundary(text)], rows, at)
	}
	if d.delimiter != "" {
		return under(d.delimiter)
	}
	var best *sample
	var bestFit fitness
	for _, delimiter := range candidates {
		if d.clashes(delimiter) || !bytes.Contains(text, []byte(delimiter)) {
			continue
		}
		s := under(delimiter)
		fit, plausible := s.fitness(p.HeaderRow == "" && delimiter != p.Decimal)
		switch {
		case !plausible:
		case best == nil || fit.compare(bestFit) > 0:
			best, bestFit = s, fit
		case fit == bestFit:
			best.rival = delimiter
		}
	}
	if best != nil {
		return best
	}
	if p.Decimal == "," || d.clashes(",") {
		return under(";")
	}
	return under(",")
}

// beliesName reports whether text lacks the delimiter that its format's name
// implies, and has another in its first line.
func beliesName(text []byte, implied string) bool {
	line, _, _ := bytes.Cut(text, []byte("\n"))
	return !bytes.Contains(text, []byte(implied)) && bytes.ContainsAny(line, strings.Join(candidates, ""))
}

// separatorLine is Excel's way to name the delimiter.
var separatorLine = regexp.MustCompile(`^(?i:sep)=([^\r\n"])[,;\t| ]*(?:\r\n|\r|\n)`)

// namedDelimiter returns the delimiter in a first line such as sep=; and that line's length.
func namedDelimiter(text []byte) (delimiter string, length int) {
	if len(text) <= len("sep") || text[len("sep")] != '=' { // a regular expression's first step takes microseconds
		return "", 0
	}
	if match := separatorLine.FindSubmatch(text); match != nil {
		return string(match[1]), len(match[0])
	}
	return "", 0
}

// isSpaced reports whether a header has a space after every separator.
func (s *sample) isSpaced(header int, text []byte) bool {
	names := s.rows[header].Cells
	if n := len(names); n > 0 && names[n-1] == "" {
		names = names[:n-1]
	}
	return len(names) > 1 && s.delimiter != " " &&
		bytes.Contains(text[s.starts[header]:s.starts[header+1]], []byte(s.delimiter+" ")) &&
		!slices.ContainsFunc(names[1:], func(name string) bool { return !strings.HasPrefix(name, " ") })
}
