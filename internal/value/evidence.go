package value

import (
	"fmt"
	"math"
	"slices"

	"github.com/weft-data/weft/schema"
)

// Evidence is what a column's values say about its type. The zero Evidence has
// seen none. The type does not depend on their order, or on how they were shared
// out among merged Evidence. Nulls are never added.
type Evidence struct {
	traits       trait
	counts       [families]int64
	whole, scale int // the most digits before and after the decimal mark
	examples     []example
}

// family is a group of values that can share a type.
type family int

const (
	bools family = iota
	numbers
	moments
	codes // digits whose spelling matters
	texts
	families
)

// trait is a set of things that some value of the column has shown.
type trait uint64

// The first value with one of these traits is kept as an example.
const (
	_ trait = 1 << iota // one for each family
	_
	_
	_
	_
	nullWord
	decorated
	spacedDigits    // 555 123 456
	commaOnly       // reads only with a decimal comma
	pointOrGroup    // 1.250
	commaOrGroup    // 1,250
	address         // 192.168.100.200
	bareExponent    // 1e5
	exponentCode    // 12E3, which is not how scientific notation is written
	storedAsText    // a workbook holds it as text
	eitherOrder     // 04/05/2025
	dayOnly         // 23/05/2025
	monthOnly       // 05/23/2025
	shortYear       // 23/05/25
	offLayout       // a numeric date that the user's layout does not read
	zoned           // has an offset
	unzoned         // has none
	beyondNanos     // in a year that nanoseconds cannot reach
	finerThanNanos  // has a tenth digit of a second
	exemplaryTraits = 1<<iota - 1
)

const (
	pointOnly   trait = (exemplaryTraits + 1) << iota
	fractional        // has a decimal mark, or an exponent that no code has
	scientific        // has an exponent
	special           // NaN or an infinity
	finite            // any other number but a bare exponent
	notShortest       // differs from its float's shortest spelling
	notFloat          // is no spelling of any float
	beyondInt64
	timed
	needsNanos
	byLayout    // the user's layout reads it
	plainNumber // a number that the user's layout does not read
	commaLikely
	givenPoint
	givenComma
	storedTyped // a workbook holds it as a number, a date or a truth value
)

// mostStrays is how many values may differ from the rest and still be named as
// the reason why a column is text.
const mostStrays = 200

type example struct {
	trait trait
	text  string
	place fmt.Stringer
}

func (e *Evidence) has(anyOf trait) bool { return e.traits&anyOf != 0 }

// note adds traits, with text as the example of those that are new.
func (e *Evidence) note(traits trait, text []byte) {
	if fresh := traits &^ e.traits & exemplaryTraits; fresh != 0 {
		e.keep(fresh, text)
	}
	e.traits |= traits
}

func (e *Evidence) keep(traits trait, text []byte) {
	const shownBytes = 200
	e.examples = append(e.examples, example{trait: traits, text: string(text[:min(len(text), shownBytes)])})
}

func (e *Evidence) count(f family, traits trait, text []byte) {
	e.counts[f]++
	e.note(traits|1<<f, text)
}

// NeedsPlace reports whether the last value added was kept as an example.
func (e *Evidence) NeedsPlace() bool {
	return len(e.examples) > 0 && e.examples[len(e.examples)-1].place == nil
}

// Place says where the last value added stands in the input.
func (e *Evidence) Place(place fmt.Stringer) {
	for i := len(e.examples) - 1; i >= 0 && e.examples[i].place == nil; i-- {
		e.examples[i].place = place
	}
}

// Merge adds the evidence of later values.
func (e *Evidence) Merge(later *Evidence) {
	for _, example := range later.examples {
		if example.trait &^= e.traits; example.trait != 0 {
			e.examples = append(e.examples, example)
		}
	}
	e.traits |= later.traits
	for f, count := range later.counts {
		e.counts[f] += count
	}
	e.whole, e.scale = max(e.whole, later.whole), max(e.scale, later.scale)
}

// Seed returns evidence that has seen no values but expects those that e has, so
// that [Bulk] takes them from the first. It must end up merged after e, or after
// evidence that includes e.
func (e *Evidence) Seed() Evidence { return Evidence{traits: e.traits} }

// IsText reports that no further value can change the type or its notice.
func (e *Evidence) IsText() bool {
	_, _, strays := e.majority()
	return strays-e.counts[codes] > mostStrays
}

// majority returns the typed family with the most values, their number, and
// that of all others.
func (e *Evidence) majority() (f family, typed, strays int64) {
	counts := e.counts
	if !e.has(plainNumber) {
		counts[moments], counts[numbers] = counts[moments]+counts[numbers], 0
	}
	for other, count := range counts {
		if strays += count; family(other) < codes && count > typed {
			f, typed = family(other), count
		}
	}
	return f, typed, strays - typed
}

// AddCell adds a cell of a format that has only text, such as CSV.
func (e *Evidence) AddCell(text []byte, locale *Locale) {
	text = Trim(text)
	switch _, err := ParseBool(text); {
	case len(text) == 0:
	case IsNullWord(text):
		e.note(nullWord, text)
	case err == nil:
		e.count(bools, 0, text)
	case isWords(text):
		e.count(texts, 0, text)
	case e.addNumeral(text, locale) || e.addDate(text, locale) || e.addDecorated(text, locale):
	default:
		e.count(texts, 0, text)
	}
}

// isWords is a quick test for text that cannot be a number or a date: it has no digit.
func isWords(text []byte) bool {
	_, special := nonFinite(text)
	return !special && !slices.ContainsFunc(text, func(c byte) bool { return isDigit(c) || c == "０"[0] })
}

// AddTextCell adds a workbook's text cell. It reads as [Evidence.AddCell] has it
// only beside typed cells, or where the user said how such text is spelled.
func (e *Evidence) AddTextCell(text []byte, locale *Locale) {
	if e.AddCell(text, locale); !IsNullWord(text) {
		e.note(storedAsText, text)
	}
}

// MarkTyped records that the column has a workbook's cell that is not text.
func (e *Evidence) MarkTyped() { e.traits |= storedTyped }

// addText adds a value that is text whatever it looks like.
func (e *Evidence) addText(text []byte) { e.count(texts, 0, text) }

// AddString adds a string of a format that has numbers of its own, such as JSON.
// Only ISO dates and times are recognised.
func (e *Evidence) AddString(text []byte) {
	var m moment
	if isLikeISO(text) && m.scan(text) {
		e.count(moments, m.traits(), text)
	} else {
		e.addText(text)
	}
}

// AddNumber adds a value that its format marks as a number, so that 12E3 is no code.
func (e *Evidence) AddNumber(text []byte) {
	n, ok := scanNumber(text, '.')
	if !ok {
		e.AddCell(text, &Locale{})
		return
	}
	traits := e.measure(&n)
	if !n.integral() {
		traits |= fractional
	}
	e.count(numbers, traits&^(bareExponent|exponentCode)|finite|plainNumber, text)
}

// isLikeISO leaves out years with a sign, which are far more often codes.
func isLikeISO(text []byte) bool {
	return len(text) >= dateLength && isDigit(text[0]) && text[4] == '-'
}

// measure records a number's digits and returns its traits.
func (e *Evidence) measure(n *number) trait {
	_, fit := n.float(64)
	traits := finite | fit.traits()
	switch {
	case n.isBareExponent():
		if traits = traits&^finite | scientific | bareExponent; len(n.whole) > 1 {
			traits |= exponentCode
		}
	case n.scientific:
		traits |= scientific | fractional
	case n.pointed:
		traits |= fractional
	case len(n.whole) >= wordDigits:
		if _, err := n.integer(0, math.MinInt64, math.MaxInt64); err != nil {
			traits |= beyondInt64
		}
	}
	if string(n.whole) != "0" {
		e.whole = max(e.whole, len(n.whole))
	}
	e.scale = max(e.scale, len(n.fraction))
	return traits
}

func (l *Locale) traits() (traits trait) {
	switch l.Mark {
	case '.':
		traits = givenPoint
	case ',':
		traits = givenComma
	}
	if l.CommaIsLikely() {
		traits |= commaLikely
	}
	return traits
}

// addNumeral adds text if it is a number or a code.
func (e *Evidence) addNumeral(text []byte, locale *Locale) bool {
	var room numeralRoom
	l := scanLocal(text, locale, &room)
	n, traits := l.any(), locale.traits()
	if !l.exists() {
		_, ok := nonFinite(text)
		if ok {
			e.count(numbers, special|plainNumber, text)
		}
		return ok
	}
	if m, ok := locale.scanDate(text); ok {
		traits |= byLayout | m.traits()
	} else {
		traits |= plainNumber
	}
	switch {
	case n.isCode() && traits&byLayout != 0:
		e.count(moments, traits, text)
	case n.isCode() || n.pointed && len(n.fraction) == 0 && !n.scientific: // "1." is an ordinal
		e.count(codes, 0, text)
	case l.spaced:
		e.count(numbers, traits|spacedDigits|e.markTraits(&l, text), text)
	default:
		e.count(numbers, traits|e.markTraits(&l, text), text)
	}
	return true
}

func (e *Evidence) addDecorated(text []byte, locale *Locale) bool {
	var room numeralRoom
	l := scanDecorated(text, locale, &room)
	if l.exists() {
		e.count(numbers, decorated|plainNumber|locale.traits()|e.markTraits(&l, text), text)
	}
	return l.exists()
}

// markTraits measures a numeral and says which decimal marks can read it.
func (e *Evidence) markTraits(l *localNumber, text []byte) trait {
	switch {
	case l.twoWays() && l.point.pointed:
		return finite | pointOrGroup
	case l.twoWays():
		return finite | commaOrGroup
	}
	traits := e.measure(l.any())
	switch {
	case l.unmarked:
		return traits
	case l.byPoint:
		return traits | pointOnly
	case looksLikeAddress(text):
		return traits | address
	}
	return traits | commaOnly
}

func (l *Locale) scanDate(text []byte) (moment, bool) {
	if l.Dates == nil {
		return moment{}, false
	}
	return l.Dates.scan(text)
}

// addDate adds text if it is a date, with or without a time of day.
func (e *Evidence) addDate(text []byte, locale *Locale) bool {
	var d localDate
	switch m, ok := locale.scanDate(text); {
	case ok:
		e.count(moments, m.traits()|byLayout, text)
	case isLikeISO(text) && m.scan(text):
		e.count(moments, m.traits(), text)
	case d.scan(text):
		e.count(moments, d.traits()|d.orderTraits(locale), text)
	default:
		return false
	}
	return true
}

func (d *localDate) orderTraits(locale *Locale) (traits trait) {
	switch {
	case d.shortYear:
		traits = shortYear
	case d.twoWays():
		traits = eitherOrder
	case d.byDay:
		traits = dayOnly
	case d.byMonth:
		traits = monthOnly
	}
	if d.numeric && locale.Dates != nil {
		traits |= offLayout
	}
	return traits
}

// nanoDays is how many days around 1970 lie well within the reach of nanoseconds.
const nanoDays = math.MaxInt64/(daySeconds*1_000_000_000) - 2

func (m *moment) traits() trait {
	traits := unzoned
	if m.zoned {
		traits = zoned
	}
	if m.timed {
		traits |= timed
	}
	if m.nanos%1000 != 0 {
		traits |= needsNanos
	}
	if m.cut {
		traits |= finerThanNanos
	}
	if m.days < -nanoDays || m.days > nanoDays {
		if _, err := m.ticks(schema.Nanosecond); err != nil {
			traits |= beyondNanos
		}
	}
	return traits
}
