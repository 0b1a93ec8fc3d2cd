package value

import (
	"cmp"
	"fmt"
	"strings"
)

// Locale is what is known beforehand about how a file spells its values.
type Locale struct {
	Mark       byte    // the decimal mark that the user gave, or 0
	Semicolons bool    // the file's delimiter suggests decimal commas
	Dates      *Layout // the date layout that the user gave, or nil
}

// NewLocale checks a user's decimal mark and date layout. Either may be empty.
func NewLocale(decimal, dateFormat string) (l Locale, err error) {
	switch decimal {
	case "":
	case ".", ",":
		l.Mark = decimal[0]
	default:
		return l, fmt.Errorf(`--decimal takes "." or ",", not %q`, decimal)
	}
	if dateFormat != "" {
		if l.Dates, err = newDateLayout(dateFormat); err != nil {
			return l, fmt.Errorf("--date-format: %w", err)
		}
	}
	return l, nil
}

// CommaIsLikely reports whether 1.250 may well mean 1250.
func (l *Locale) CommaIsLikely() bool { return l.Mark == ',' || l.Mark == 0 && l.Semicolons }

// Convention is how a whole column settles the values that read two ways, such
// as 1,250 and 04/05/2025. A zero field leaves them ambiguous.
type Convention struct {
	mark  byte
	order dayOrder
}

type dayOrder uint8

const (
	dayFirst dayOrder = iota + 1
	monthFirst
)

var orderNames = [...]string{dayFirst: "day first", monthFirst: "month first"}

// String spells the convention for [schema.Field]. The zero Convention is empty.
func (c Convention) String() string {
	return strings.Trim(string(rune(c.mark)), "\x00") + orderNames[c.order]
}

// Or fills what c leaves open from the spelling of another convention.
func (c Convention) Or(text string) Convention {
	if at := strings.IndexAny(text, ".,"); at >= 0 {
		c.mark = cmp.Or(c.mark, text[at])
	}
	for _, order := range []dayOrder{dayFirst, monthFirst} {
		if strings.HasSuffix(text, orderNames[order]) {
			c.order = cmp.Or(c.order, order)
		}
	}
	return c
}
