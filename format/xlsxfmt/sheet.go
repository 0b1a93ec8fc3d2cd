package xlsxfmt

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"unicode/utf8"

	"github.com/xuri/excelize/v2"

	"github.com/weft-data/weft/internal/grid"
	"github.com/weft-data/weft/internal/parallel"
	"github.com/weft-data/weft/internal/value"
)

// sheet is the stored values of one sheet, held about as compactly as CSV. Its
// extent is known only at its end, so it is read whole before any row is given.
//
// excelize's row iterator cannot serve here: it tells neither a number from text
// nor a date from a number, and takes damage for the end of the sheet.
type sheet struct {
	rows   []row // in order; those without values may be absent
	shared []string
}

type row struct {
	number int64
	cells  []cell // with values, in order
	text   *string
}

// cell is a value spelled as in CSV.
type cell struct {
	start, end uint32 // in its row's text, or start is the index of a shared string
	column     uint16 // from 0
	kind       grid.Kind
	form       form
}

type form uint8

const (
	inline form = iota
	shared
	uncalculated // a formula without a stored value; the text is the formula
)

func (s *sheet) textOf(r row, c cell) string {
	if c.form == shared {
		return s.shared[c.start]
	}
	return (*r.text)[c.start:c.end]
}

// readSheet reads a part in pieces of about pieceBytes.
func (b *workbook) readSheet(ctx context.Context, part string, pieceBytes int) (*sheet, error) {
	meanings, err := b.meanings(ctx, pieceBytes)
	if err != nil {
		return nil, err
	}
	s := &sheet{}
	if strings := b.linked("sharedStrings"); b.parts[partKey(strings)] != nil {
		err := readPart(ctx, b, strings, "si", pieceBytes, sharedStrings, func(some []string) error {
			s.shared = append(s.shared, some...)
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	is1904, _ := strconv.ParseBool(b.Props.Date1904)
	parse := func(t *tags) *page {
		p := &page{tags: t, meanings: meanings, is1904: is1904, shared: len(s.shared)}
		p.parse()
		return p
	}
	ended := false
	err = readPart(ctx, b, part, "row", pieceBytes, parse, func(p *page) error {
		if ended {
			return nil
		}
		ended = p.ended
		return s.add(p)
	})
	if err == nil && !ended {
		err = damaged(errors.New("the sheet's cells have no end"))
	}
	return s, err
}

// readPart parses the pieces of a part on every core, and takes the results in order.
func readPart[T any](ctx context.Context, b *workbook, part, element string, pieceBytes int, parse func(*tags) T, take func(T) error) error {
	content, err := b.open(part)
	if err != nil {
		return err
	}
	defer content.Close()
	work := func(piece []byte) (parsed T, err error) {
		if !utf8.Valid(piece) {
			return parsed, errors.New("its XML is not UTF-8")
		}
		t := &tags{text: piece}
		parsed = parse(t)
		return parsed, t.err
	}
	for parsed, err := range parallel.Map(ctx, pieces(content, element, pieceBytes), work, func(T) {}) {
		if err == nil {
			err = take(parsed)
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if errors.Is(err, errTooLong) {
			return err
		}
		if err != nil {
			return damaged(fmt.Errorf("%s: %w", part, err))
		}
	}
	return nil
}

func sharedStrings(t *tags) []string {
	var text []byte
	var ends []int
	for t.next() {
		if t.opens("si") {
			text = t.appendString(text, "si")
			ends = append(ends, len(text))
		}
	}
	all, start := string(text), 0
	strings := make([]string, len(ends))
	for i, end := range ends {
		strings[i], start = all[start:end], end
	}
	return strings
}

func (s *sheet) add(p *page) error {
	for _, r := range p.rows {
		var previous int64
		if len(s.rows) > 0 {
			previous = s.rows[len(s.rows)-1].number
		}
		if r.number == 0 {
			r.number = previous + 1
		}
		if r.number <= previous || r.number > excelize.TotalRows {
			return fmt.Errorf("row %d follows row %d", r.number, previous)
		}
		s.rows = append(s.rows, r)
	}
	return nil
}

// page is the rows of one piece of a sheet.
type page struct {
	*tags
	meanings []meaning
	is1904   bool
	shared   int // how many shared strings there are

	rows   []row // numbered 0 where the sheet gives no number
	ended  bool
	cells  []cell
	values []byte
	stored []byte // the current cell's v element
}

func (p *page) parse() {
	var ends []int
	p.cells, p.values = make([]cell, 0, len(p.text)/32), make([]byte, 0, len(p.text)/4)
	for !p.ended && p.next() {
		p.ended = string(p.name) == "sheetData" && (p.isEnd || p.isEmpty)
		if p.opens("row") {
			p.parseRow()
			ends = append(ends, len(p.cells))
		}
	}
	cells, text, start := append([]cell(nil), p.cells...), string(p.values), 0
	for i, end := range ends {
		p.rows[i].cells, p.rows[i].text, start = cells[start:end], &text, end
	}
}

func (p *page) parseRow() {
	number := count(p.reference)
	if number < 0 {
		p.err = fmt.Errorf("a row has the number %q", p.reference)
	}
	column := -1
	for open := !p.isEmpty; open && p.inside("row"); {
		if !p.opens("c") {
			continue
		}
		previous := column
		if column++; p.reference != nil {
			var digits []byte
			if column, digits = splitReference(p.reference); number == 0 {
				number = max(count(digits), 0)
			}
		}
		if column <= previous || column >= excelize.MaxColumns {
			p.err = fmt.Errorf("the cell %q is out of place", p.reference)
		} else if !p.isEmpty {
			p.parseCell(column)
		}
	}
	p.rows = append(p.rows, row{number: int64(number)})
}

// count reads a small whole number. It is 0 for no digits and -1 for other text.
func count(digits []byte) (n int) {
	for _, c := range digits {
		if n = n*10 + int(c-'0'); c-'0' > 9 || len(digits) > 9 {
			return -1
		}
	}
	return n
}

// splitReference returns the column, from 0, and the row's digits of a name such as B7.
func splitReference(name []byte) (column int, digits []byte) {
	for len(name) > 0 && name[0]|0x20-'a' < 26 && column <= excelize.MaxColumns {
		column, name = column*26+int(name[0]|0x20-'a')+1, name[1:]
	}
	return column - 1, name
}

func (p *page) parseCell(column int) {
	reference, kind, style := p.reference, p.kind, count(p.style)
	start := len(p.values)
	c := cell{start: uint32(start), column: uint16(column), kind: grid.Literal}
	var formula tags // where it starts, if there is one
	var isStored, isInline bool
	p.stored = p.stored[:0]
	for p.inside("c") {
		switch {
		case p.opens("v"):
			p.stored, isStored = p.appendContent(p.stored), true
		case p.opens("is"):
			p.values, isInline = p.appendString(p.values, "is"), true
		case p.opens("f"):
			formula = *p.tags
		}
	}
	switch isText := string(kind) == "str" || string(kind) == "inlineStr"; {
	case isInline:
	case isText && isStored && (len(p.stored) > 0 || formula.text == nil):
		p.values = unescape(append(p.values, p.stored...), start)
	case isText && isStored: // a formula that gives "" is how a sheet leaves a cell blank
		return
	case len(value.Trim(p.stored)) > 0:
		if !p.spell(&c, string(kind), style, value.Trim(p.stored)) && p.err == nil {
			p.err = fmt.Errorf("the cell %q holds %.40q, which is not of its type", reference, p.stored)
		}
	case formula.text != nil:
		p.values, c.form = formula.appendContent(append(p.values, '=')), uncalculated
	default:
		return
	}
	c.end = uint32(len(p.values))
	p.cells = append(p.cells, c)
}

// spell appends a stored value as CSV would spell it, and reports whether it is valid.
func (p *page) spell(c *cell, kind string, style int, stored []byte) (ok bool) {
	switch kind {
	case "s":
		index := count(stored)
		c.start, c.form = uint32(index), shared
		return 0 <= index && index < p.shared
	case "b":
		truth, err := strconv.ParseBool(string(stored))
		p.values, c.kind = strconv.AppendBool(p.values, truth), grid.Untyped
		return err == nil
	case "e", "d": // an error such as #DIV/0!, or an ISO 8601 date or time
		p.values, c.kind = append(p.values, stored...), grid.Untyped
		return true
	}
	if 0 <= style && style < len(p.meanings) && p.meanings[style] != quantity {
		if serial, err := strconv.ParseFloat(string(stored), 64); err == nil {
			if p.values, c.kind, ok = appendSerial(p.values, serial, p.meanings[style], p.is1904); ok {
				return true
			}
		}
	}
	c.kind = grid.Number
	p.values, ok = appendNumber(p.values, stored)
	return ok
}
