package value

import (
	"encoding/binary"
	"sync"

	"github.com/weft-data/weft/schema"
)

// Short is one spelled value. Writers spell a run of one column's values into
// Shorts, in a loop with no call and no unpredictable branch.
type Short struct {
	Text [39]byte // with room for writing whole words
	Len  uint8    // 0 leaves the value to the Append functions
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
			s.Len = uint8(dateBytes)
		} else {
			s.Len = uint8(len(AppendDate(s.Text[:0], days)))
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
			s.Len = 0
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
		s.Len = uint8(len(text))
	}
}
