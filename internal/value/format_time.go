package value

import "github.com/weft-data/weft/schema"

// AppendDate appends YYYY-MM-DD. A year outside 0 to 9999 gets a sign.
func AppendDate(dst []byte, days int32) []byte { return appendDays(dst, int64(days)) }

func appendDays(dst []byte, days int64) []byte {
	year, month, day := civilOf(days)
	if year < 0 {
		dst, year = append(dst, '-'), -year
	} else if year > 9999 {
		dst = append(dst, '+')
	}
	if year > 9999 {
		dst, year = AppendUint(dst, uint64(year/10000)), year%10000
	}
	digits := spread(uint64(year)*10000+uint64(month*100+day)) | zeroDigits
	dst = appendWord(dst, digits&0xFFFFFFFF|'-'<<32|digits>>32&0xFFFF<<40|'-'<<56, 8)
	return append(dst, byte(digits>>48), byte(digits>>56))
}

// AppendTime appends HH:MM:SS and any fraction, without trailing zeros.
func AppendTime(dst []byte, ticks int64, unit schema.Unit) []byte {
	seconds, part := splitSeconds(ticks, unit)
	if seconds < 0 || seconds > daySeconds { // no time of day, yet it must not pass for one
		return AppendDuration(dst, ticks, unit)
	}
	return appendFraction(appendClock(dst, uint32(seconds)), uint64(part), unit)
}

// AppendDateTime appends a date and a time of day, joined by T.
func AppendDateTime(dst []byte, ticks int64, unit schema.Unit) []byte {
	seconds, part := splitSeconds(ticks, unit)
	days, seconds := floorDivide(seconds, daySeconds)
	return appendFraction(appendClock(append(appendDays(dst, days), 'T'), uint32(seconds)), uint64(part), unit)
}

// AppendTimestamp appends an instant in UTC, with Z.
func AppendTimestamp(dst []byte, ticks int64, unit schema.Unit) []byte {
	return append(AppendDateTime(dst, ticks, unit), 'Z')
}

// AppendDuration appends an ISO 8601 duration in hours, minutes and seconds.
func AppendDuration(dst []byte, ticks int64, unit schema.Unit) []byte {
	n := uint64(ticks)
	if ticks < 0 {
		dst, n = append(dst, '-'), -n
	}
	dst = append(dst, "PT"...)
	seconds, part := n/uint64(unit.PerSecond()), n%uint64(unit.PerSecond())
	if hours := seconds / 3600; hours > 0 {
		dst = append(AppendUint(dst, hours), 'H')
	}
	if minutes := seconds / 60 % 60; minutes > 0 {
		dst = append(AppendUint(dst, minutes), 'M')
	}
	if seconds%60 > 0 || part > 0 || n == 0 {
		dst = append(appendFraction(AppendUint(dst, seconds%60), part, unit), 'S')
	}
	return dst
}

// splitSeconds spells each unit out, since dividing by a constant is far cheaper.
func splitSeconds(ticks int64, unit schema.Unit) (seconds, part int64) {
	switch unit {
	case schema.Millisecond:
		return floorDivide(ticks, 1e3)
	case schema.Microsecond:
		return floorDivide(ticks, 1e6)
	case schema.Nanosecond:
		return floorDivide(ticks, 1e9)
	}
	return ticks, 0
}

func appendClock(dst []byte, seconds uint32) []byte {
	parts := uint64(seconds/3600) | uint64(seconds/60%60)<<24 | uint64(seconds%60)<<48
	tens := parts * 103 >> 10 & 0x000F00000F00000F
	return appendWord(dst, clockLayout|tens|(parts-tens*10)<<8, 8)
}

func appendFraction(dst []byte, part uint64, unit schema.Unit) []byte {
	if part == 0 {
		return dst
	}
	dst = appendPadded(append(dst, '.'), part, unit.Digits())
	for dst[len(dst)-1] == '0' {
		dst = dst[:len(dst)-1]
	}
	return dst
}
