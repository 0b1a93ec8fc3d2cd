package value

import "github.com/weft-data/weft/schema"

// ParseDuration reads an ISO 8601 duration such as -PT1H30M0.5S, or a clock
// reading such as 100:30:00. A day is 24 hours; months and years have no fixed length.
func ParseDuration(text []byte, unit schema.Unit) (int64, error) {
	c := cursor{text: text}
	negative := c.accept('-')
	d := span{inRange: true}
	if iso := c.accept('P'); iso && !d.scanISO(&c) || !iso && !d.scanClock(&c) || !c.done() {
		return 0, ErrSyntax
	}
	part, inexact := unitsOf(d.rest.nanos, unit)
	n, ok := mulAdd(d.seconds, uint64(unit.PerSecond()), uint64(part))
	return signedTicks(n, negative, ok && d.inRange, inexact || d.rest.cut)
}

// span adds up the parts of a duration.
type span struct {
	seconds uint64
	rest    moment // the fraction of a second
	inRange bool
}

func (d *span) add(count int64, seconds uint64) {
	var ok bool
	d.seconds, ok = mulAdd(uint64(count), seconds, d.seconds)
	d.inRange = d.inRange && ok
}

func (d *span) scanISO(c *cursor) bool {
	weeks, days := d.scanPart(c, 'W', 7*daySeconds), d.scanPart(c, 'D', daySeconds)
	if !c.accept('T') {
		return weeks || days
	}
	hours, minutes, seconds := d.scanPart(c, 'H', 3600), d.scanPart(c, 'M', 60), d.scanPart(c, 'S', 1)
	return hours || minutes || seconds
}

func (d *span) scanPart(c *cursor, letter byte, seconds uint64) bool {
	start := c.at
	n, count := c.digits(wordDigits)
	if count == 0 || seconds == 1 && c.accept('.') && !d.rest.scanFraction(c) || !c.accept(letter) {
		c.at = start
		return false
	}
	d.add(n, seconds)
	return true
}

func (d *span) scanClock(c *cursor) bool {
	hours, count := c.digits(wordDigits)
	if count == 0 || !d.rest.scanAfterHour(c) {
		return false
	}
	d.add(hours, 3600)
	d.add(d.rest.seconds, 1)
	return true
}
