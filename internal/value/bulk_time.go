package value

import (
	"math"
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

// noDay stands for a cell that starts with no date, or one that nanoseconds may not reach.
const noDay = math.MaxInt32

func bulkDay(head uint64, tail uint16) int64 {
	if days, ok := wordDate(head, tail); ok && uint64(days+nanoDays) <= 2*nanoDays {
		return days
	}
	return noDay
}

// readDaysPortable sets out[row], from a row on, to the day that the cell starts with,
// or to noDay, as it does for a cell whose length is outside the bounds. It reports
// whether there was any such.
func (w walker) readDaysPortable(out []int64, from int, shortest, longest uint64) (missed bool) {
	for row := from; row < len(out); row++ {
		at, length := w.cell(row)
		if out[row] = bulkDay(load(at, 0), uint16(load(at, 8))); length < shortest || length > longest {
			out[row] = noDay
		}
		missed = missed || out[row] == noDay
	}
	return missed
}

func (b *Bulk) dates(c *Cells, p *Parser, e *Evidence, out []int64) (left int) {
	w, rest := c.walker(), b.rest
	if !w.readDays(out, uint64(dateLength), uint64(dateLength)) {
		return 0
	}
	order := p.Convention.order
	if !e.has(eitherOrder) || order == dayFirst && !e.has(dayOnly) || order == monthFirst && !e.has(monthOnly) {
		order = 0
	}
	for row := range out {
		if order != 0 && out[row] == noDay {
			if at, length := w.cell(row); length == uint64(dateLength) {
				out[row] = bulkDay(yearFirst(at, order))
			}
		}
		rest[left] = int32(row)
		left += int(bit(out[row] == noDay))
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
	w.readDays(out, uint64(secondLength), Slack)
	for row, days := range out {
		at, length := w.cell(row)
		seconds, ok := wordClock(load(at, uint64(dateLength+1)))
		joint := *(*byte)(unsafe.Add(at, dateLength))
		ok = ok && days != noDay && (joint == 'T' || joint == ' ')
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
