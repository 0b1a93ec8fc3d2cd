package value

import (
	"math/bits"
	"unsafe"

	"github.com/weft-data/weft/schema"
)

func (b *Bulk) moments(c *Cells, p *Parser, e *Evidence, out []int64) (left int) {
	switch kind := p.typ.Kind; {
	case kind == schema.Date && e.hasAll(1<<moments|unzoned):
		left = b.dates(c, p, e, out)
	case kind == schema.DateTime && e.hasAll(1<<moments|timed|unzoned),
		kind == schema.Timestamp && e.hasAll(1<<moments|timed|zoned):
		left = b.times(c, p.typ, e, out)
	default:
		return -1
	}
	e.counts[moments] += int64(len(out) - left)
	return left
}

func withinNanos(days int64) bool { return uint64(days+nanoDays) <= 2*nanoDays }

func (b *Bulk) dates(c *Cells, p *Parser, e *Evidence, out []int64) (left int) {
	w, rest := c.walker(), b.rest
	order := p.Convention.order
	if !e.has(eitherOrder) || order == dayFirst && !e.has(dayOnly) || order == monthFirst && !e.has(monthOnly) {
		order = 0
	}
	for row := range out {
		at, length := w.cell(row)
		head, tail := load(at, 0), uint16(load(at, 8))
		if order != 0 && !isDigit(byte(head>>16)) {
			head, tail = yearFirst(at, order)
		}
		days, ok := wordDate(head, tail)
		out[row], rest[left] = days, int32(row)
		left += int(1 ^ bit(ok)&bit(length == uint64(dateLength))&bit(withinNanos(days)))
	}
	return left
}

// yearFirst rearranges 14.03.2026 or 03/14/2026 for wordDate.
func yearFirst(at unsafe.Pointer, order dayOrder) (head uint64, tail uint16) {
	word := load(at, 0)
	day, month, separator := uint16(word), uint16(word>>24), byte(word>>16)
	if separator != byte(word>>40) || separator-'-' > '/'-'-' {
		return 0, 0
	}
	if order == monthFirst {
		day, month = month, day
	}
	return uint64(uint32(load(at, 6))) | '-'<<32 | uint64(month)<<40 | '-'<<56, day
}

func (b *Bulk) times(c *Cells, t schema.Type, e *Evidence, out []int64) (left int) {
	w, rest, perSecond, instant := c.walker(), b.rest, t.Unit.PerSecond(), t.Kind == schema.Timestamp
	finest := uint64(t.Unit.Digits())
	if !e.has(needsNanos) {
		finest = min(finest, uint64(schema.Microsecond.Digits()))
	}
	for row := range out {
		at, length := w.cell(row)
		middle := load(at, 8)
		days, dated := wordDate(load(at, 0), uint16(middle))
		seconds, ok := wordClock(load(at, uint64(dateLength+1)))
		joint := byte(middle >> 16)
		ok = ok && dated && withinNanos(days) && (joint == 'T' || joint == ' ')
		var part uint64
		end := uint64(secondLength)
		if length > end && *(*byte)(unsafe.Add(at, end)) == '.' {
			digits := min(uint64(bits.TrailingZeros64(nonDigits(load(at, end+1)^zeroDigits)))/8, length-end-1)
			digits += bit(digits == 8 && length > end+9 && isDigit(*(*byte)(unsafe.Add(at, end+9))))
			part, _ = longDigits(unsafe.Add(at, end+1), digits)
			ok = ok && digits-1 < finest
			part *= pow10[(uint64(t.Unit.Digits())-digits)%16]
			end += 1 + digits
		}
		if instant {
			offset, size := wordOffset(load(at, min(end, length)))
			seconds, end, ok = seconds-offset, end+size, ok && size > 0
		}
		out[row], rest[left] = (days*daySeconds+seconds)*perSecond+int64(part), int32(row)
		left += int(1 ^ bit(ok)&bit(end == length))
	}
	return left
}

// wordOffset reads Z, ±HH or ±HH:MM from a word. The size is 0 for anything else.
func wordOffset(word uint64) (seconds int64, size uint64) {
	const noSeconds, noMinutes = clockLayout >> 40 << 40, clockLayout >> 16 << 16
	sign := byte(word)
	if sign == 'Z' {
		return 0, 1
	}
	clock, size := word<<16>>24|noSeconds, uint64(len("+00:00"))
	if byte(word>>24) != ':' {
		clock, size = word<<40>>48|noMinutes, uint64(len("+00"))
	}
	seconds, ok := wordClock(clock)
	if !ok || sign != '+' && sign != '-' {
		return 0, 0
	}
	return seconds * (',' - int64(sign)), size // the comma lies between + and -
}
