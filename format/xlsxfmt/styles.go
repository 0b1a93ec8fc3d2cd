package xlsxfmt

import (
	"context"
	"errors"
	"regexp"
	"strings"
)

// meaning is what a cell's number format says that its number counts.
type meaning uint8

const (
	quantity meaning = iota
	date
	dateTime
	instant // a date and time that the format labels as UTC
	timeOfDay
	duration
)

// meanings returns the meaning of each cell style.
func (b *workbook) meanings(ctx context.Context, pieceBytes int) ([]meaning, error) {
	s := styles{custom: map[int]meaning{}}
	if part := b.linked("styles"); part != "" {
		if err := readPart(ctx, b, part, "", pieceBytes, func(t *tags) *tags { return t }, s.read); err != nil {
			return nil, err
		}
		if !s.ended {
			return nil, damaged(errors.New("its styles have no end"))
		}
	}
	meanings := make([]meaning, len(s.formats))
	for i, id := range s.formats {
		var isCustom bool
		if meanings[i], isCustom = s.custom[int(id)]; !isCustom {
			meanings[i] = builtInMeaning(int(id))
		}
	}
	return meanings, nil
}

// styles is what a style sheet has said so far about number formats.
type styles struct {
	custom  map[int]meaning // by format
	formats []int32         // of each cell style
	// Formats and styles also occur in other lists, where they are not those of cells.
	inFormats, inCells bool
	ended              bool
}

func (s *styles) read(t *tags) error {
	for t.next() {
		switch open := !t.isEnd && !t.isEmpty; string(t.name) {
		case "styleSheet":
			s.ended = !open
		case "numFmts":
			s.inFormats = open
		case "cellXfs":
			s.inCells = open
		case "numFmt":
			if s.inFormats && !t.isEnd {
				s.custom[count(t.attribute("numFmtId"))] = meaningOf(t.decoded(t.attribute("formatCode")))
			}
		case "xf":
			if s.inCells && !t.isEnd {
				s.formats = append(s.formats, int32(count(t.attribute("numFmtId"))))
			}
		}
	}
	return t.err
}

// builtInMeaning follows ECMA-376, part 1, 18.8.30, with the East Asian and Thai formats.
func builtInMeaning(id int) meaning {
	within := func(first, last int) bool { return first <= id && id <= last }
	switch {
	case id == 22 || id == 77:
		return dateTime
	case id == 46 || id == 79:
		return duration
	case within(18, 21) || within(32, 33) || within(45, 47) || within(75, 80):
		return timeOfDay
	case within(14, 17) || within(27, 36) || within(50, 58) || within(71, 81):
		return date
	}
	return quantity
}

var (
	elapsedCode = regexp.MustCompile(`\[(h+|m+|s+)\]`)
	literalCode = regexp.MustCompile(`"[^"]*"|[\\_*].`)
	otherCode   = regexp.MustCompile(`\[[^\]]*\]|general|standard|boolean|am/pm`)
)

func meaningOf(format string) meaning {
	code := literalCode.ReplaceAllString(strings.ToLower(format), "")
	if elapsedCode.MatchString(code) {
		return duration
	}
	code = otherCode.ReplaceAllString(code, "")
	timed := strings.ContainsAny(code, "hs")
	switch dated := strings.ContainsAny(code, "yd") || !timed && strings.Contains(code, "m"); {
	case strings.ContainsAny(code, "#?") || strings.Contains(code, "0") && !strings.Contains(code, "s.0") && !strings.Contains(code, "s,0"):
		return quantity // letters beside digits are a unit without its quotes
	case dated && timed && strings.Contains(format, "UTC"):
		return instant
	case dated && timed:
		return dateTime
	case dated:
		return date
	case timed:
		return timeOfDay
	}
	return quantity
}
