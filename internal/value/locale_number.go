package value

import (
	"bytes"
	"unicode"
	"unicode/utf8"
)

// numeralRoom holds each rewriting of a numeral, so that scanning need not allocate.
type numeralRoom struct{ ascii, unspaced, ungrouped [48]byte }

// localNumber is a numeral as people write it, read with each decimal mark.
type localNumber struct {
	point, comma     number
	byPoint, byComma bool // the readings that exist
	spaced           bool // it is digits in groups, and perhaps no number
	unmarked         bool // it has no mark, so the two agree
}

func (l *localNumber) twoWays() bool { return l.byPoint && l.byComma }

func (l *localNumber) exists() bool { return l.byPoint || l.byComma }

// any returns one of the readings that exist.
func (l *localNumber) any() *number {
	if l.byPoint {
		return &l.point
	}
	return &l.comma
}

// scanLocal reads a numeral with a typographic minus, full-width digits, or
// spaces or apostrophes between the thousands, as well as a plain one.
func scanLocal(text []byte, locale *Locale, room *numeralRoom) localNumber {
	l := scanMarked(text, locale, room)
	if l.exists() || len(text) == 0 || isLetter(text[0]) {
		return l
	}
	plain := unspace(room.unspaced[:0], toASCII(room.ascii[:0], text))
	if len(plain) == len(text) {
		return l
	}
	l = scanMarked(plain, locale, room)
	l.spaced = l.unmarked && bytes.IndexByte(text, ' ') >= 0
	return l
}

// toASCII appends text with its minus sign and full-width characters replaced,
// or returns text itself if it starts with neither.
func toASCII(dst, text []byte) []byte {
	const fullWidth = '０' - '0'
	if !hasPrefix(text, "−") && text[0] != "０"[0] {
		return text
	}
	for _, r := range borrow(text) {
		if r == '−' {
			r = '-'
		} else if '，' <= r && r <= '９' {
			r -= fullWidth
		}
		dst = utf8.AppendRune(dst, r)
	}
	return dst
}

// scanMarked reads text with either decimal mark and the other one for thousands.
// At most one reading has groups, so they can share the room.
func scanMarked(text []byte, locale *Locale, room *numeralRoom) (l localNumber) {
	if l.point, l.byPoint = scanNumber(text, '.'); l.byPoint {
		l.unmarked = !l.point.pointed
		if !l.unmarked && locale.CommaIsLikely() {
			l.comma, l.byComma = scanGrouped(text, ',', room)
		}
		return l
	}
	if l.comma, l.byComma = scanNumber(text, ','); l.byComma {
		l.point, l.byPoint = scanGrouped(text, '.', room)
		return l
	}
	if l.point, l.byPoint = scanGrouped(text, '.', room); !l.byPoint {
		l.comma, l.byComma = scanGrouped(text, ',', room)
	}
	return l
}

// scanGrouped reads a numeral whose thousands are set off by the other mark.
func scanGrouped(text []byte, mark byte, room *numeralRoom) (number, bool) {
	separator := "."
	if mark == '.' {
		separator = ","
	}
	plain, ok := ungroup(room.ungrouped[:0], text, separator)
	if !ok {
		return number{}, false
	}
	n, ok := scanNumber(plain, mark)
	return n, ok && !n.scientific
}

// ungroup appends text without the separators between its groups of three
// digits. It reports false if there are none.
func ungroup(dst, text []byte, separator string) ([]byte, bool) {
	c := cursor{text: text}
	_ = c.accept('-') || c.accept('+')
	if c.peek() == '0' {
		return nil, false
	}
	if _, count := c.digits(3); count == 0 || !hasPrefix(text[c.at:], separator) {
		return nil, false
	}
	dst = append(dst, text[:c.at]...)
	for hasPrefix(text[c.at:], separator) {
		c.at += len(separator)
		if _, count := c.digits(4); count != 3 {
			return nil, false
		}
		dst = append(dst, text[c.at-3:c.at]...)
	}
	return append(dst, text[c.at:]...), true
}

// unspace is ungroup for the separators that are never a decimal mark, as in
// 1 250,50 and 1'250.50.
func unspace(dst, text []byte) []byte {
	for _, separator := range [...]string{" ", "\u00a0", "\u202f", "'", "’"} {
		if plain, ok := ungroup(dst, text, separator); ok {
			return plain
		}
	}
	return text
}

// looksLikeAddress reports whether a numeral with groups could as well be an IPv4 address.
func looksLikeAddress(text []byte) bool {
	c := cursor{text: text}
	for part := range 4 {
		lead := c.peek()
		if n, count := c.digits(3); n > 255 || count > 1 && lead == '0' || part < 3 && !c.accept('.') {
			return false
		}
	}
	return c.done()
}

// amount is a numeral and what stands around it, as in -$1,250.50 or (12 kg).
type amount struct {
	numeral, label []byte
	negative       bool
}

func scanAmount(text []byte) (a amount, ok bool) {
	if n := len(text); n > 2 && text[0] == '(' && text[n-1] == ')' {
		a.negative, text = true, text[1:n-1]
	}
	first, end := 0, len(text)
	for first < end && !isDigit(text[first]) {
		first++
	}
	for first < end && !isDigit(text[end-1]) {
		end--
	}
	if first == end {
		return a, false
	}
	if first > 0 && (text[first-1] == '.' || text[first-1] == ',') && (first == 1 || !isLetter(text[first-2])) {
		first--
	}
	a.numeral = text[first:end]
	return a, a.takeLabel(text[:first]) && a.takeLabel(text[end:])
}

// takeLabel reads one side of the numeral. An amount has one label and one minus at most.
func (a *amount) takeLabel(side []byte) bool {
	side = Trim(side)
	for _, minus := range [...]string{"-", "−"} {
		rest := bytes.TrimSuffix(bytes.TrimPrefix(side, []byte(minus)), []byte(minus))
		if cut := len(side) - len(rest); cut > 0 {
			if a.negative || cut > len(minus) {
				return false
			}
			a.negative, side = true, Trim(rest)
		}
	}
	if len(side) == 0 {
		return true
	}
	free := a.label == nil
	a.label = side
	return free
}

// isCurrencySign reports whether label is a sign such as €, R$ or zł.
func isCurrencySign(label []byte) bool {
	switch string(label) {
	case "kr", "kr.", "Kč", "zł", "Ft", "Fr.", "Rs", "Rs.", "円", "元":
		return true
	}
	sign, size := utf8.DecodeLastRune(label)
	return unicode.Is(unicode.Sc, sign) && len(label)-size <= 2 && allCapitals(label[:len(label)-size])
}

func isCurrency(label []byte) bool {
	return len(label) == 3 && allCapitals(label) || isCurrencySign(label)
}

func allCapitals(text []byte) bool {
	for _, c := range text {
		if c-'A' >= 26 {
			return false
		}
	}
	return true
}

// isUnit knows only labels that no one would take for part of a code.
func isUnit(label []byte) bool {
	switch string(label) {
	case "%", "‰", "°", "°C", "°F", "mg", "kg", "lb", "lbs", "oz", "mm", "cm", "km", "mi", "ft", "m²", "m³", "ml",
		"ms", "sec", "min", "kB", "KB", "MB", "GB", "TB", "kW", "kWh", "km/h", "mph", "pcs",
		"USD", "EUR", "GBP", "CHF", "JPY", "CAD", "AUD", "CNY", "INR", "SEK", "NOK", "DKK", "PLN", "BRL":
		return true
	}
	return isCurrencySign(label)
}

// scanDecorated reads a number with a unit, a currency sign or an accountant's minus.
func scanDecorated(text []byte, locale *Locale, room *numeralRoom) localNumber {
	a, ok := scanAmount(text)
	shortUnit := ok && len(a.label) == 1 && bytes.IndexByte([]byte("gmlsht"), a.label[0]) >= 0 && text[len(text)-2] == ' '
	if !ok || a.label != nil && !shortUnit && !isUnit(a.label) {
		return localNumber{}
	}
	return scanLocal(a.numeral, locale, room)
}
