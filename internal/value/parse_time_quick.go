package value

import "encoding/binary"

const (
	ones        = 0x0101010101010101
	highBits    = 0x80 * ones
	zeroDigits  = '0' * ones
	clockLayout = 0x30303A30303A3030 // "00:00:00"
)

const (
	dateLength   = len("2006-01-02")
	secondLength = len("2006-01-02T15:04:05")
)

// nonDigits marks the bytes of a word that are above 9, in their high bits.
func nonDigits(values uint64) uint64 { return (values | (values&^highBits + 0x76*ones)) & highBits }

// pairs turns each digit of a word into the two-digit number that starts there.
func pairs(values uint64) uint64 { return values*10 + values>>8 }

// scan reads an ISO 8601 date and time, taking the usual layouts a word at a time.
func (m *moment) scan(text []byte) bool {
	days, ok := quickDate(text)
	if !ok {
		return m.scanISO(text)
	}
	*m = moment{days: days}
	if len(text) == dateLength {
		return true
	}
	if m.seconds, m.timed = quickClock(text); !m.timed {
		return m.scanISO(text)
	}
	c := cursor{text: text, at: secondLength}
	if c.accept('.') && !m.scanFraction(&c) {
		return false
	}
	m.zoned = c.accept('Z')
	return c.done() || !m.zoned && m.scanOffset(&c) && c.done() || m.scanISO(text)
}

// monthStarts holds the days from 1 March to the first of each month.
var monthStarts = [16]uint16{1: 306, 337, 0, 31, 61, 92, 122, 153, 184, 214, 245, 275}

// quickDate reads a leading YYYY-MM-DD, unless it is a leap day or in the year 0.
func quickDate(text []byte) (days int64, ok bool) {
	if len(text) < dateLength {
		return 0, false
	}
	return wordDate(binary.LittleEndian.Uint64(text), binary.LittleEndian.Uint16(text[8:]))
}

// wordDate reads YYYY-MM- from a word and DD from the two bytes after it.
func wordDate(head uint64, tail uint16) (days int64, ok bool) {
	const layout, hyphens = 0x2D30302D30303030, 0xFF0000FF00000000 // "0000-00-"
	head ^= layout
	tens, units := uint32(byte(tail)-'0'), uint32(byte(tail>>8)-'0')
	both := pairs(head)
	year, month, day := uint32(both&0xFF)*100+uint32(both>>16&0xFF), both>>40&0xFF, tens*10+units
	if nonDigits(head)|head&hyphens != 0 || units > 9 || month > 12 || day-1 >= uint32(monthDays[month]) || year == 0 {
		return 0, false
	}
	year -= uint32(month-3) >> 31
	centuries := year / 100
	return int64(year*1461/4-centuries+centuries/4+uint32(monthStarts[month])+day) - 1 - epochDays, true
}

// quickClock reads the THH:MM:SS that follows a date.
func quickClock(text []byte) (seconds int64, ok bool) {
	if len(text) < secondLength || text[dateLength] != 'T' && text[dateLength] != ' ' {
		return 0, false
	}
	return wordClock(binary.LittleEndian.Uint64(text[dateLength+1:]))
}

// wordClock reads HH:MM:SS from a word.
func wordClock(clock uint64) (seconds int64, ok bool) {
	const colons = 0x0000FF0000FF0000
	const limits = (0x80-60)<<48 | (0x80-60)<<24 | (0x80 - 24) // carry into a high bit when reached
	clock ^= clockLayout
	both := pairs(clock) & 0x00FF0000FF0000FF
	return int64(both&0xFF*3600 + both>>24&0xFF*60 + both>>48), nonDigits(clock)|clock&colons|(both+limits)&highBits == 0
}
