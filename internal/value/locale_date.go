package value

var (
	monthNames = []string{
		"january", "february", "march", "april", "may", "june", "july", "august", "september", "october", "november", "december",
	}
	weekdayNames = []string{"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"}
)

// nameNumber returns the position, from 1, of the name that word spells in full
// or in three letters, or 0.
func nameNumber(names []string, word []byte) int64 {
	for i, name := range names {
		if isWord(word, name) || isWord(word, name[:3]) || name == "september" && isWord(word, "sept") {
			return int64(i + 1)
		}
	}
	return 0
}

// localDate is a date as people write it, with any time of day.
type localDate struct {
	moment
	numeric        bool // day and month are both numbers, before the year
	byDay, byMonth bool // the orders that give a date, if numeric
	monthFirstDays int64
	shortYear      bool
}

func (d *localDate) twoWays() bool { return d.byDay && d.byMonth }

// scan reads 2026/03/14, 14.03.2026, 3/14/2026, 14 Mar 2026 or March 14, 2026.
func (d *localDate) scan(text []byte) bool {
	*d = localDate{}
	c := cursor{text: text}
	first, count := c.digits(4)
	var ok bool
	switch count {
	case 0:
		ok = d.scanMonthName(&c)
	case 1, 2:
		ok = d.scanAfterDay(&c, first, count)
	case 4:
		ok = d.scanAfterYear(&c, first)
	}
	return ok && d.scanAfterDate(&c)
}

// scanTwo reads a separator, a number, the same separator and another number.
func scanTwo(c *cursor) (separator byte, second, third int64, lengths [2]int) {
	if separator = c.peek(); separator != '/' && separator != '.' && separator != '-' {
		return 0, 0, 0, lengths
	}
	c.at++
	if second, lengths[0] = c.digits(2); c.accept(separator) {
		third, lengths[1] = c.digits(4)
	}
	return separator, second, third, lengths
}

func (d *localDate) scanAfterYear(c *cursor, year int64) bool {
	separator, month, day, lengths := scanTwo(c)
	version := separator == '.' && lengths != [2]int{2, 2} // as in 2024.1.2
	return !version && lengths[1] <= 2 && year >= 1000 && d.setDate(year, month, day)
}

func (d *localDate) scanAfterDay(c *cursor, first int64, length int) bool {
	start := c.at
	if _ = c.accept('-') || c.accept('/') || c.accept('.'); c.spaces() || isLetter(c.peek()) {
		month := nameNumber(monthNames, c.word())
		return d.scanYear(c, month, first)
	}
	c.at = start
	separator, second, year, lengths := scanTwo(c)
	version := separator == '.' && lengths[1] == 2 && (length < 2 || lengths[0] < 2) // as in 1.2.10
	if version || !d.takeYear(&year, lengths[1]) {
		return false
	}
	d.numeric = true
	d.byMonth = d.setDate(year, first, second)
	d.monthFirstDays = d.days
	d.byDay = d.setDate(year, second, first)
	return d.byDay || d.byMonth
}

func (d *localDate) scanMonthName(c *cursor) bool {
	month := nameNumber(monthNames, c.word())
	if c.accept('.'); month == 0 || !c.spaces() && !c.accept('-') {
		return false
	}
	day, _ := c.digits(2)
	return d.scanYear(c, month, day)
}

func (d *localDate) scanYear(c *cursor, month, day int64) bool {
	if marked := c.accept('-') || c.accept('/') || c.accept(',') || c.accept('.'); !c.spaces() && !marked {
		return false
	}
	year, count := c.digits(4)
	return d.takeYear(&year, count) && d.setDate(year, month, day)
}

func (d *localDate) takeYear(year *int64, digits int) bool {
	if d.shortYear = digits == 2; d.shortYear {
		*year = fullYear(*year)
	}
	return *year >= 1000
}

// fullYear follows POSIX: 69 is 1969 and 68 is 2068.
func fullYear(short int64) int64 { return 1969 + (short+31)%100 }
