package value

import (
	"encoding/binary"
	"math/bits"
	"sync"

	"github.com/weft-data/weft/schema"
)

// Short is one spelled value. Writers spell a run of one column's values into
// Shorts, in a loop with no unpredictable branch.
type Short struct {
	Text       [38]byte // with room for writing whole words
	Start, End uint8    // an End of 0 leaves the value to the Append functions
}

// recentDates holds the days from 1970 to 2059 as the digits YYYYMMDD.
var recentDates = sync.OnceValue(func() *[1 << 15]uint64 {
	table := new([1 << 15]uint64)
	for days := range table {
		year, month, day := civilOf(int64(days))
		table[days] = spread(uint64(year)*10000+uint64(month*100+day)) | zeroDigits
	}
	return table
})

func putDate(s *Short, digits uint64) {
	binary.LittleEndian.PutUint64(s.Text[:], digits&0xFFFFFFFF|'-'<<32|digits>>32&0xFFFF<<40|'-'<<56)
	binary.LittleEndian.PutUint16(s.Text[8:], uint16(digits>>48))
}

const dateBytes = len("2026-03-14")

// SpellDates spells each value as [AppendDate] does.
func SpellDates(shorts []Short, values []int32) {
	table := recentDates()
	for i, days := range values {
		if s := &shorts[i]; uint(days) < uint(len(table)) {
			putDate(s, table[days])
			s.Start, s.End = 0, uint8(dateBytes)
		} else {
			s.Start, s.End = 0, uint8(len(AppendDate(s.Text[:0], days)))
		}
	}
}

// SpellMoments spells each value as [AppendDateTime] or [AppendTimestamp] does.
func SpellMoments(shorts []Short, values []int64, t schema.Type) {
	table := recentDates()
	for i, ticks := range values {
		s := &shorts[i]
		seconds, part := splitSeconds(ticks, t.Unit)
		days := uint64(seconds) / daySeconds
		if days >= uint64(len(table)) {
			s.End = 0
			continue
		}
		putDate(s, table[days])
		text := appendClock(append(s.Text[:dateBytes], 'T'), uint32(uint64(seconds)-days*daySeconds))
		if part != 0 {
			text = appendFraction(text, uint64(part), t.Unit)
		}
		if t.Kind == schema.Timestamp {
			text = append(text, 'Z')
		}
		s.Start, s.End = 0, uint8(len(text))
	}
}

// digitsEnd is where putDigits ends its 24 digits, which leaves room for a sign before them.
const digitsEnd = 25

// putDigits spells n behind zeros. It returns the values of the last 16 digits as [spread] does.
func (s *Short) putDigits(n uint64) (middle, last uint64) {
	first, upper := n/1e16, n/1e8
	middle, last = spread(upper-first*1e8), spread(n-upper*1e8)
	binary.LittleEndian.PutUint64(s.Text[digitsEnd-24:], uint64(fourDigits[first])<<32|zeroDigits)
	binary.LittleEndian.PutUint64(s.Text[digitsEnd-16:], middle|zeroDigits)
	binary.LittleEndian.PutUint64(s.Text[digitsEnd-8:], last|zeroDigits)
	return middle, last
}

func (s *Short) setSigned(start, end, negative uint64) {
	s.Text[start-1] = '-'
	s.Start, s.End = uint8(start-negative), uint8(end)
}

// SpellInts spells each value as [AppendInt] does.
func SpellInts(shorts []Short, values []int64) {
	for i, v := range values {
		n := uint64(abs(v))
		count := uint64(bits.Len64(n|1)) * 1233 >> 12 // times the logarithm of 2
		shorts[i].putDigits(n)
		shorts[i].setSigned(digitsEnd-count-bit(n|1 >= pow10[count]), digitsEnd, uint64(v)>>63)
	}
}
