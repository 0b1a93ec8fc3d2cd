package value

import (
	"math"
	"math/bits"

	"github.com/weft-data/weft/schema"
)

const (
	daySeconds = 24 * 60 * 60
	eraDays    = 146097 // in 400 years
	epochDays  = 719468 // from 0000-03-01 to 1970-01-01
	nanoDigits = 9
)

// moment is a date and a time of day as they were written.
type moment struct {
	days    int64 // since 1970-01-01
	seconds int64 // since midnight
	nanos   int64
	offset  int64 // seconds east of UTC
	timed   bool
	zoned   bool
	cut     bool // digits past the nanoseconds were dropped
}

// DaysOf returns the days from 1970-01-01 to a date of the Gregorian calendar.
func DaysOf(year int64, month, day int) int64 {
	if month <= 2 {
		year, month = year-1, month+12
	}
	era, inEra := floorDivide(year, 400)
	years := uint32(inEra)
	return era*eraDays + int64(years*365+years/4-years/100+uint32(153*(month-3)+2)/5) + int64(day) - 1 - epochDays
}

// civilOf is the inverse of [DaysOf].
func civilOf(days int64) (year int64, month, day int) {
	era, inEra := floorDivide(days+epochDays, eraDays)
	n := uint32(inEra)
	years := (n - n/1460 + n/36524 - n/146096) / 365
	n -= years*365 + years/4 - years/100
	months := (5*n + 2) / 153
	year, month, day = era*400+int64(years), int(months)+3, int(n-(153*months+2)/5)+1
	if month > 12 {
		return year + 1, month - 12, day
	}
	return year, month, day
}

func floorDivide(n, divisor int64) (quotient, rest int64) {
	if quotient, rest = n/divisor, n%divisor; rest < 0 {
		return quotient - 1, rest + divisor
	}
	return quotient, rest
}

var monthDays = [...]uint8{1: 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}

// setDate reports whether the calendar has the date.
func (m *moment) setDate(year, month, day int64) bool {
	if month < 1 || month > 12 || day < 1 {
		return false
	}
	if day > int64(monthDays[month]) && (month != 2 || day != 29 || year%4 != 0 || year%100 == 0 && year%400 != 0) {
		return false
	}
	m.days = DaysOf(year, int(month), int(day))
	return true
}

// ticks counts units since 1970-01-01T00:00Z, or since local midnight of that
// day when the moment has no offset.
func (m *moment) ticks(unit schema.Unit) (int64, error) {
	days, seconds := floorDivide(m.seconds-m.offset, daySeconds)
	part, inexact := unitsOf(m.nanos, unit)
	perDay := uint64(daySeconds * unit.PerSecond())
	inDay := uint64(seconds*unit.PerSecond() + part)
	days += m.days
	negative := days < 0
	if negative {
		days, inDay = -days-1, perDay-inDay
	}
	n, ok := mulAdd(uint64(days), perDay, inDay)
	return signedTicks(n, negative, ok, inexact || m.cut)
}

// unitsOf cuts a fraction of a second to whole units.
func unitsOf(nanos int64, unit schema.Unit) (part int64, inexact bool) {
	if nanos == 0 {
		return 0, false
	}
	size := uint32(pow10[nanoDigits-unit.Digits()])
	return int64(uint32(nanos) / size), uint32(nanos)%size != 0
}

func mulAdd(a, b, c uint64) (n uint64, ok bool) {
	hi, lo := bits.Mul64(a, b)
	n, carry := bits.Add64(lo, c, 0)
	return n, hi|carry == 0
}

func signedTicks(n uint64, negative, inRange, inexact bool) (int64, error) {
	if !inRange || n > 1<<63 || n == 1<<63 && !negative {
		return 0, ErrRange
	}
	if negative {
		n = -n
	}
	if inexact {
		return int64(n), ErrInexact
	}
	return int64(n), nil
}

func (m *moment) date() (int32, error) {
	if m.days < math.MinInt32 || m.days > math.MaxInt32 {
		return 0, ErrRange
	}
	if m.seconds != 0 || m.nanos != 0 || m.cut {
		return int32(m.days), ErrInexact
	}
	return int32(m.days), nil
}

// cursor reads text from left to right.
type cursor struct {
	text []byte
	at   int
}

func (c *cursor) done() bool { return c.at >= len(c.text) }

func (c *cursor) peek() byte {
	if c.done() {
		return 0
	}
	return c.text[c.at]
}

func (c *cursor) accept(b byte) bool {
	if c.done() || c.text[c.at] != b {
		return false
	}
	c.at++
	return true
}

func (c *cursor) spaces() bool {
	start := c.at
	for n := spaceAt(c.text[c.at:]); n > 0; n = spaceAt(c.text[c.at:]) {
		c.at += n
	}
	return c.at > start
}

// digits reads a number of at most the given length.
func (c *cursor) digits(most int) (n int64, count int) {
	for ; count < most && isDigit(c.peek()); count++ {
		n = n*10 + int64(c.text[c.at]-'0')
		c.at++
	}
	return n, count
}

// pair reads exactly two digits below a limit.
func (c *cursor) pair(limit int64) (int64, bool) {
	n, count := c.digits(2)
	return n, count == 2 && n < limit
}

func (c *cursor) word() []byte {
	start := c.at
	for isLetter(c.peek()) {
		c.at++
	}
	return c.text[start:c.at]
}

// scanISO reads an ISO 8601 date and whatever time of day follows it.
func (m *moment) scanISO(text []byte) bool {
	const mostYearDigits = 12
	*m = moment{}
	c := cursor{text: text}
	negative := c.accept('-')
	signed := negative || c.accept('+')
	year, count := c.digits(mostYearDigits)
	if count < 4 || count > 4 && !signed || !c.accept('-') {
		return false
	}
	if negative {
		year = -year
	}
	month, ok := c.pair(13)
	if !ok || !c.accept('-') {
		return false
	}
	day, ok := c.pair(32)
	return ok && m.setDate(year, month, day) && m.scanAfterDate(&c)
}

// scanAfterDate reads an optional time of day and offset, up to the end.
func (m *moment) scanAfterDate(c *cursor) bool {
	if c.done() {
		return true
	}
	if !c.accept('T') && !c.accept('t') {
		if c.accept(','); !c.spaces() {
			return false
		}
	}
	if !m.scanClock(c) {
		return false
	}
	c.spaces()
	return c.done() || m.scanOffset(c) && c.done()
}

// scanClock reads H:MM[:SS[.fff]] [AM|PM].
func (m *moment) scanClock(c *cursor) bool {
	hour, count := c.digits(2)
	if count == 0 || hour > 23 || !m.scanAfterHour(c) {
		return false
	}
	start := c.at
	c.spaces()
	if afternoon, ok := scanMeridiem(c); !ok {
		c.at = start
	} else if hour, ok = hourOfDay(hour, afternoon); !ok {
		return false
	}
	m.seconds += hour * 3600
	m.timed = true
	return true
}

func (m *moment) scanAfterHour(c *cursor) bool {
	if !c.accept(':') {
		return false
	}
	minute, ok := c.pair(60)
	m.seconds = minute * 60
	if !ok || !c.accept(':') {
		return ok
	}
	second, ok := c.pair(60)
	m.seconds += second
	if c.accept('.') || c.accept(',') {
		return ok && m.scanFraction(c)
	}
	return ok
}

func (m *moment) scanFraction(c *cursor) bool {
	n, count := c.digits(nanoDigits)
	m.nanos = n * int64(pow10[nanoDigits-count])
	for ; isDigit(c.peek()); c.at++ {
		m.cut = m.cut || c.peek() != '0'
	}
	return count > 0
}

func scanMeridiem(c *cursor) (afternoon, ok bool) {
	word := c.word()
	afternoon = isWord(word, "pm")
	return afternoon, afternoon || isWord(word, "am")
}

func hourOfDay(hour int64, afternoon bool) (int64, bool) {
	if afternoon {
		return hour%12 + 12, 1 <= hour && hour <= 12
	}
	return hour % 12, hour <= 12
}

// scanOffset reads Z, UTC, GMT, ±HH, ±HHMM or ±HH:MM[:SS].
func (m *moment) scanOffset(c *cursor) bool {
	m.zoned = true
	if word := c.word(); len(word) > 0 {
		return isWord(word, "z") || isWord(word, "utc") || isWord(word, "gmt")
	}
	west := c.accept('-')
	if !west && !c.accept('+') {
		return false
	}
	hours, ok := c.pair(24)
	m.offset = hours * 3600
	for size := int64(60); ok && size > 0 && (c.accept(':') || size == 60 && isDigit(c.peek())); size /= 60 {
		var n int64
		n, ok = c.pair(60)
		m.offset += n * size
	}
	if west {
		m.offset = -m.offset
	}
	return ok
}

// ParseDate reads an ISO 8601 date as days since 1970-01-01.
func ParseDate(text []byte) (int32, error) {
	var m moment
	if !m.scan(text) || m.timed {
		return 0, ErrSyntax
	}
	return m.date()
}

// ParseTime reads a time of day as units since midnight.
func ParseTime(text []byte, unit schema.Unit) (int64, error) {
	var m moment
	if c := (cursor{text: text}); !m.scanClock(&c) || !c.done() {
		return 0, ErrSyntax
	}
	return m.ticks(unit)
}

// ParseDateTime reads an ISO 8601 date, with or without a time of day but with
// no offset, as units since 1970-01-01.
func ParseDateTime(text []byte, unit schema.Unit) (int64, error) {
	var m moment
	if !m.scan(text) || m.zoned {
		return 0, ErrSyntax
	}
	return m.ticks(unit)
}

// ParseTimestamp reads an ISO 8601 date and time with an offset, as units since
// 1970-01-01T00:00Z.
func ParseTimestamp(text []byte, unit schema.Unit) (int64, error) {
	var m moment
	if !m.scan(text) || !m.zoned {
		return 0, ErrSyntax
	}
	return m.ticks(unit)
}
