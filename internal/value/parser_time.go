package value

import (
	"math"
	"time"

	"github.com/weft-data/weft/schema"
)

func (p *Parser) parseMoment(text []byte) (Words, error) {
	m, err := p.scanMoment(text)
	if iso := (moment{}); p.orISO && iso.scan(text) {
		w, isoErr := p.momentWords(&iso)
		if err != nil {
			return w, isoErr
		}
		own, err := p.momentWords(&m)
		return p.unlessISODiffers(own, err, w, isoErr)
	}
	if err != nil {
		return Words{}, err
	}
	return p.momentWords(&m)
}

func (p *Parser) parseClock(text []byte) (Words, error) {
	m, ok := p.layout.scan(text)
	own, err := intWords(m.ticks(p.typ.Unit))
	switch {
	case p.orISO:
		iso, isoErr := intWords(ParseTime(text, p.typ.Unit))
		if !ok {
			return iso, isoErr
		}
		return p.unlessISODiffers(own, err, iso, isoErr)
	case !ok:
		return Words{}, ErrSyntax
	}
	return own, err
}

// unlessISODiffers returns a layout's reading of text that is ISO 8601 too. Where the
// two differ, as with %Y-%d-%m, nothing tells the input from what Weft wrote.
func (p *Parser) unlessISODiffers(own Words, err error, iso Words, isoErr error) (Words, error) {
	if _, isoErr = p.outcome(iso, isoErr); isoErr == nil && own != iso {
		return Words{}, errAlsoISO
	}
	return own, err
}

func (p *Parser) momentWords(m *moment) (Words, error) {
	switch p.typ.Kind {
	case schema.Date:
		return p.dateOf(m)
	case schema.DateTime:
		if m.zoned {
			return Words{}, errHasOffset
		}
	default:
		if err := p.place(m); err != nil {
			return Words{}, err
		}
	}
	return intWords(m.ticks(p.typ.Unit))
}

func (p *Parser) dateOf(m *moment) (Words, error) {
	days, err := m.date()
	switch {
	case p.truncate:
	case m.offset != 0:
		err = errHasOffset
	case err == nil && m.timed:
		err = p.otherKind()
	}
	return wordsOfInt(int64(days)), err
}

func (p *Parser) scanMoment(text []byte) (m moment, err error) {
	if p.isEpoch() {
		return p.scanEpoch(text)
	}
	layout := p.layout
	if layout == nil {
		layout = p.Locale.Dates
	}
	if layout != nil {
		if m, ok := layout.scan(text); ok {
			return m, nil
		}
	}
	var d localDate
	switch {
	case p.layout != nil:
		return m, ErrSyntax
	case m.scan(text):
		return m, nil
	case !d.scan(text):
		return m, ErrSyntax
	case d.shortYear:
		return m, errShortYear
	case d.numeric && layout != nil && p.Convention.order == 0:
		return m, errOtherLayout
	case d.twoWays() && p.Convention.order == 0:
		return m, errTwoOrders
	case d.twoWays() && p.Convention.order == monthFirst:
		d.days = d.monthFirstDays
	}
	return d.moment, nil
}

// scanEpoch reads a count since 1970. It is an instant for a timestamp, and
// otherwise the clock of the field's zone, or of UTC.
func (p *Parser) scanEpoch(text []byte) (m moment, err error) {
	n, ok := scanNumber(text, '.')
	if !ok {
		return m, ErrSyntax
	}
	if p.format == millisFormat {
		n.exponent -= 3
	}
	negative := n.sign == '-'
	n.sign = 0
	w, err := n.decimal(wordDigits+nanoDigits, nanoDigits)
	m.cut = err == ErrInexact //nolint:errorlint // never wrapped
	m.nanos = int64(w.divide(1e9))
	if err != nil && !m.cut || w[1] != 0 || w[0] > math.MaxInt64/2 {
		return m, ErrRange
	}
	seconds := w.Int()
	if negative {
		var borrowed int64
		borrowed, m.nanos = floorDivide(-m.nanos, 1e9)
		seconds = borrowed - seconds
	}
	if m.zoned = p.typ.Kind == schema.Timestamp; !m.zoned && p.zone != nil {
		seconds += p.offsetAt(seconds)
	}
	m.days, m.seconds = floorDivide(seconds, daySeconds)
	return m, nil
}

func (p *Parser) offsetAt(instant int64) int64 {
	_, offset := time.Unix(instant, 0).In(p.zone).Zone()
	return int64(offset)
}

// place gives a moment without an offset the one that the field's zone had then.
func (p *Parser) place(m *moment) error {
	if m.zoned {
		return nil
	}
	if p.zone == nil {
		return errNoOffset
	}
	wall := m.days*daySeconds + m.seconds
	before, after := p.offsetAt(wall-daySeconds), p.offsetAt(wall+daySeconds)
	if m.offset = before; before == after {
		return nil
	}
	switch early, late := p.offsetAt(wall-before) == before, p.offsetAt(wall-after) == after; {
	case early && late:
		return errRepeatedTime
	case late:
		m.offset = after
	case !early:
		return errSkippedTime
	}
	return nil
}
