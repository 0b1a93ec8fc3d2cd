package value

import (
	"encoding/binary"
	"math"
	"math/bits"
	"sync"

	"github.com/weft-data/weft/schema"
)

// ShortBytes is the longest text that a [Short] holds.
const ShortBytes = 32

// Short is one spelled value. Writers spell a run of one column's values into
// Shorts, in a loop with no call and no unpredictable branch, and then join them
// into rows with moves of a fixed size.
type Short struct {
	Text [ShortBytes + 15]byte // the rest is room for writing whole words
	Len  uint8                 // over ShortBytes when the value has not been spelled
}

// Unspelled is the length of a [Short] that leaves its value to the Append functions.
const Unspelled = math.MaxUint8

// putWhole writes a minus sign if negative is 1, then spread digits without
// their leading zeros, and returns the length.
func putWhole(s *Short, negative, digits uint64) uint64 {
	zeros := uint64(bits.TrailingZeros64(digits|1<<56)) & 56
	s.Text[0] = '-'
	binary.LittleEndian.PutUint64(s.Text[negative&1:], (digits|zeroDigits)>>zeros)
	return negative + 8 - zeros/8
}

// SpellInts spells each value as [AppendInt] does, into every stride'th Short.
func SpellInts[T int8 | int16 | int32 | int64](shorts []Short, stride int, values []T) {
	for i, v := range values {
		s, sign := &shorts[i*stride], uint64(int64(v)>>63)
		if n := (uint64(v) ^ sign) - sign; n < 1e8 {
			s.Len = uint8(putWhole(s, sign&1, quickSpread(n)))
		} else {
			s.Len = uint8(len(AppendInt(s.Text[:0], int64(v))))
		}
	}
}

// SpellFloats spells each finite value as [AppendFloat] does, into every stride'th Short.
func SpellFloats(shorts []Short, stride int, values []float64) {
	for i, v := range values {
		s, f := &shorts[i*stride], math.Abs(v)
		// A spelling of up to 15 digits that reads as f is the only one.
		millionths := int64(f*1e6 + 0.5)
		if !(f < 1e8 && float64(millionths)/1e6 == f) {
			if s.Len = Unspelled; f <= math.MaxFloat64 {
				s.Len = uint8(len(AppendFloat(s.Text[:0], v, 64)))
			}
			continue
		}
		whole := uint64(int64(f))
		n := putWhole(s, math.Float64bits(v)>>63, quickSpread(whole)) & 15
		fraction := quickSpread(uint64(millionths)-whole*1e6) >> 8 // starts with a zero, where the point goes
		binary.LittleEndian.PutUint64(s.Text[n:], (fraction|zeroDigits)^('0'^'.'))
		s.Len = uint8(n) + uint8(bits.Len64(fraction|1<<8)+7)/8
	}
}

var fourDigits = func() (table [10000]uint32) {
	for n := range table {
		table[n] = uint32(spread(uint64(n)) >> 32)
	}
	return table
}()

// quickSpread is spread by table, which is quicker in a loop that keeps it in the cache.
func quickSpread(n uint64) uint64 {
	high := uint32(n) / 10000
	return uint64(fourDigits[high]) | uint64(fourDigits[uint32(n)-high*10000])<<32
}

// recentDates holds the days from 1970 to 2059 as the digits YYYYMMDD.
var recentDates = sync.OnceValue(func() *[1 << 15]uint64 {
	table := new([1 << 15]uint64)
	for days := range table {
		year, month, day := CivilOf(int64(days))
		table[days] = spread(uint64(year)*10000+uint64(month*100+day)) | zeroDigits
	}
	return table
})

func putDate(s *Short, digits uint64) {
	binary.LittleEndian.PutUint64(s.Text[:], digits&0xFFFFFFFF|'-'<<32|digits>>32&0xFFFF<<40|'-'<<56)
	binary.LittleEndian.PutUint16(s.Text[8:], uint16(digits>>48))
}

const dateBytes = len("2026-03-14")

// SpellDates spells each value as [AppendDate] does, into every stride'th Short.
func SpellDates(shorts []Short, stride int, values []int32) {
	table := recentDates()
	for i, days := range values {
		if s := &shorts[i*stride]; uint(days) < uint(len(table)) {
			putDate(s, table[days])
			s.Len = uint8(dateBytes)
		} else {
			s.Len = uint8(len(AppendDate(s.Text[:0], days)))
		}
	}
}

// SpellMoments spells each value as [AppendDateTime] or [AppendTimestamp] does,
// into every stride'th Short.
func SpellMoments(shorts []Short, stride int, values []int64, t schema.Type) {
	table := recentDates()
	for i, ticks := range values {
		s := &shorts[i*stride]
		seconds, part := splitSeconds(ticks, t.Unit)
		days := uint64(seconds) / daySeconds
		if days >= uint64(len(table)) {
			s.Len = Unspelled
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
