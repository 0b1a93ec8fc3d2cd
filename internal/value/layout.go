package value

import (
	"fmt"
	"strings"
)

// Layout is a compiled strftime layout.
type Layout struct{ steps []layoutStep }

// layoutStep is a directive or, when that is 0, a literal byte.
type layoutStep struct {
	directive, literal byte
	packed             bool // it touches another number, so it needs all its digits
}

const (
	numberDirectives = "YymdjHIMS"
	directives       = numberDirectives + "fpbaz"
)

var layoutSynonyms = strings.NewReplacer(
	"%%", "%%", "%F", "%Y-%m-%d", "%T", "%H:%M:%S", "%R", "%H:%M", "%D", "%m/%d/%y",
	"%B", "%b", "%h", "%b", "%A", "%a", "%e", "%d", "%k", "%H", "%l", "%I", "%Z", "%z", "%:z", "%z", "%.f", ".%f",
	"%-d", "%d", "%-m", "%m", "%-H", "%H", "%-I", "%I",
)

// newLayout compiles a strftime layout such as "%d.%m.%Y".
func newLayout(source string) (*Layout, error) {
	l := &Layout{}
	for rest := layoutSynonyms.Replace(source); rest != ""; rest = rest[1:] {
		step := layoutStep{literal: rest[0]}
		if rest[0] == '%' {
			if rest = rest[1:]; rest == "" || strings.IndexByte(directives+"%", rest[0]) < 0 {
				return nil, fmt.Errorf("the layout %q has an unknown directive: use %%Y %%y %%m %%b %%d %%j %%a %%H %%I %%p %%M %%S %%f %%z", source)
			}
			if rest[0] != '%' {
				step = layoutStep{directive: rest[0]}
			}
		}
		if n := len(l.steps); n > 0 && step.isNumber() && l.steps[n-1].isNumber() {
			step.packed, l.steps[n-1].packed = true, true
		}
		l.steps = append(l.steps, step)
	}
	if l.has("I") && !l.has("p") {
		return nil, fmt.Errorf("the layout %q has %%I without %%p: use %%H for a 24-hour clock", source)
	}
	return l, nil
}

// newDateLayout compiles a strftime layout that must spell a date.
func newDateLayout(source string) (*Layout, error) {
	l, err := newLayout(source)
	if err == nil && (!l.has("Yy") || !l.has("mbj")) {
		return nil, fmt.Errorf("the layout %q needs a year and a month, as in %%d.%%m.%%Y", source)
	}
	return l, err
}

func (s layoutStep) isNumber() bool { return strings.IndexByte(numberDirectives, s.directive) >= 0 }

func (l *Layout) has(anyOf string) bool {
	for _, step := range l.steps {
		if strings.IndexByte(anyOf, step.directive) >= 0 {
			return true
		}
	}
	return false
}

// layoutScan gathers the parts that a layout's directives read.
type layoutScan struct {
	cursor
	moment
	year, month, day, yearDay, hour, minute, second int64
	meridiem, afternoon                             bool
}

// scan reads text by the layout. A layout of a date alone lets a time of day follow.
func (l *Layout) scan(text []byte) (moment, bool) {
	s := layoutScan{cursor: cursor{text: text}, year: 1970, month: 1, day: 1}
	for _, step := range l.steps {
		if !s.take(step) {
			return moment{}, false
		}
	}
	ok := s.finish() && (s.done() || !s.timed && s.scanAfterDate(&s.cursor))
	return s.moment, ok
}

func (s *layoutScan) take(step layoutStep) (ok bool) {
	switch step.directive {
	case 0:
		return step.literal == ' ' && s.spaces() || s.accept(step.literal)
	case 'Y':
		return s.number(&s.year, 4, true)
	case 'y':
		ok = s.number(&s.year, 2, true)
		s.year = fullYear(s.year)
	case 'm':
		return s.number(&s.month, 2, step.packed)
	case 'b':
		s.month = nameNumber(monthNames, s.word())
		return s.month > 0
	case 'd':
		return s.number(&s.day, 2, step.packed)
	case 'j':
		return s.number(&s.yearDay, 3, step.packed) && s.yearDay > 0
	case 'a':
		return nameNumber(weekdayNames, s.word()) > 0
	case 'H', 'I':
		s.timed = true
		return s.number(&s.hour, 2, step.packed)
	case 'M':
		return s.number(&s.minute, 2, step.packed)
	case 'S':
		return s.number(&s.second, 2, step.packed)
	case 'f':
		return s.scanFraction(&s.cursor)
	case 'p':
		s.afternoon, s.meridiem = scanMeridiem(&s.cursor)
		return s.meridiem
	case 'z':
		return s.scanOffset(&s.cursor)
	}
	return ok
}

func (s *layoutScan) number(part *int64, width int, full bool) bool {
	var count int
	*part, count = s.digits(width)
	return count == width || count > 0 && !full
}

func (s *layoutScan) finish() bool {
	ok := s.setDate(s.year, s.month, s.day)
	if s.yearDay > 0 {
		s.days = DaysOf(s.year, 1, 1) + s.yearDay - 1
		ok = s.days < DaysOf(s.year+1, 1, 1)
	}
	if ok && s.meridiem {
		s.hour, ok = hourOfDay(s.hour, s.afternoon)
	}
	s.seconds = s.hour*3600 + s.minute*60 + s.second
	return ok && s.hour < 24 && s.minute < 60 && s.second < 60
}
