package process

import (
	"errors"
	"fmt"
	"math"

	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/schema"
)

func isDated(kind schema.Kind) bool {
	return kind == schema.Date || kind == schema.DateTime || kind == schema.Timestamp
}

// orderedTogether reports whether values of two kinds can be compared. An
// instant has no order beside a time without a zone.
func orderedTogether(a, b schema.Kind) bool {
	zoneless := func(kind schema.Kind) bool { return kind == schema.Date || kind == schema.DateTime }
	return a == b || a.IsNumber() && b.IsNumber() || zoneless(a) && zoneless(b)
}

// readings lists the values that a literal can stand for in a bound.
func (o operand) readings() (values []any) {
	kinds := []schema.Kind{schema.Int64}
	switch o.kind {
	case textOperand, plainOperand:
		kinds = append(kinds, schema.String, schema.DateTime, schema.Timestamp)
	case boolOperand:
		kinds[0] = schema.Bool
	case nullOperand, columnOperand, quotedOperand:
		return nil
	}
	for _, kind := range kinds {
		if v, err := o.read(kind); err == nil {
			values = append(values, v)
		}
	}
	return values
}

// read returns a literal's exact value in a form that compares with a column of
// the given kind, whether or not such a column could hold it.
func (o operand) read(kind schema.Kind) (any, error) {
	switch {
	case kind == schema.JSON && (o.kind == numberOperand || o.kind == plainOperand && isNumber(o.text)), kind.IsNumber():
		return readNumber(o.text)
	case kind == schema.JSON && o.kind == boolOperand:
		return o.text == "true", nil
	case kind == schema.JSON:
		return o.text, nil
	case isDated(kind) && o.kind == numberOperand:
		return nil, errors.New("write a date in quotes, as in '2026-03-14'")
	case isDated(kind):
		return readMoment(o.text, kind == schema.Timestamp)
	}
	t := kind.Type()
	if kind.HasUnit() {
		t.Unit = schema.Nanosecond
	}
	v, err := value.Convert(o.text, schema.Field{Type: t}, true)
	if err != nil {
		return nil, fmt.Errorf("it is no %s", kind)
	}
	return v, nil
}

// readNumber keeps every digit.
func readNumber(text string) (any, error) {
	if n, err := value.ParseInt([]byte(text)); err == nil {
		return n, nil
	}
	var exact value.Decimal
	if exact.UnmarshalText([]byte(text)) == nil {
		return exact, nil
	}
	if f, err := value.ParseFloat([]byte(text), 64); err == nil && !math.IsNaN(f) {
		return f, nil
	}
	return nil, errors.New("it is no number that can be compared")
}

// readMoment reads ISO 8601. Beside instants, a time without an offset is in UTC.
func readMoment(text string, instant bool) (any, error) {
	if days, err := value.ParseDate([]byte(text)); err == nil {
		if instant {
			return value.Date(days).Time(), nil
		}
		return value.Date(days), nil
	}
	var wall value.DateTime
	if wall.UnmarshalText([]byte(text)) == nil {
		if instant {
			return wall.Time(), nil
		}
		return wall, nil
	}
	for _, unit := range []schema.Unit{schema.Nanosecond, schema.Microsecond} {
		if ticks, err := value.ParseTimestamp([]byte(text), unit); err == nil {
			if !instant {
				return nil, errors.New("the column's times have no zone, so leave the offset out")
			}
			return value.InstantAt(ticks, unit), nil
		}
	}
	return nil, errors.New("write a date or time as in '2026-03-14' or '2026-03-14 09:30:00'")
}

func isNumber(text string) bool {
	_, err := readNumber(text)
	return err == nil
}
