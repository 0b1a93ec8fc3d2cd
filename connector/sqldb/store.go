package sqldb

import (
	"encoding/json"
	"errors"
	"math"
	"unicode/utf8"

	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// storer appends a cell that is not null to a column, exactly or not at all.
type storer func(*vector.Column, *cell) error

var errEncoding = errors.New("not valid UTF-8")

// newStorer stores the cells of a column that was declared as one type and is
// read as t. Type any takes every cell, as JSON.
func newStorer(t, declared schema.Type) storer {
	switch kind := t.Kind; {
	case kind.IsUnsigned():
		return unsignedStorer(kind.Bits())
	case kind.IsInteger():
		return signedStorer(kind.Bits())
	case kind.IsFloat():
		return floatStorer(kind.Bits())
	case kind.HasUnit():
		return timeStorer(t, declared)
	case kind == schema.Decimal:
		return decimalStorer(t)
	case kind == schema.List:
		return listStorer(newStorer(t.Elem(), declared.Elem()))
	case kind == schema.String:
		return stringStorer(declared)
	case kind == schema.Any:
		return textStorer(declared, func(*cell) bool { return true }, (*cell).appendJSON)
	case kind == schema.JSON:
		return textStorer(declared, isJSON, (*cell).appendText)
	}
	return map[schema.Kind]storer{schema.Bool: storeBool, schema.Bytes: storeBytes, schema.Date: storeDate, schema.UUID: storeUUID}[t.Kind]
}

func (s storer) store(column *vector.Column, c *cell) error {
	if c.kind == nullCell {
		column.AppendNull()
		return nil
	}
	return s(column, c)
}

func put[T any](column *vector.Column, v T, err error) error {
	if err == nil {
		vector.Append(column, v)
	}
	return err
}

// numeral returns the digits of a cell that may hold a number.
func (c *cell) numeral(buffer []byte) []byte {
	switch c.kind {
	case textCell, numberCell:
		return c.bytes
	case intCell:
		return value.AppendInt(buffer, c.n)
	case floatCell:
		return value.AppendFloat(buffer, c.float(), 64)
	}
	return nil
}

// text returns nil, which spells no value, for a cell of another kind.
func (c *cell) text() []byte {
	if c.kind != textCell {
		return nil
	}
	return c.bytes
}

func signedStorer(bits int) storer {
	return func(column *vector.Column, c *cell) (err error) {
		n := c.n
		if c.kind != intCell {
			if n, err = value.ParseInt(c.numeral(nil)); err != nil {
				return err
			}
		}
		if n<<(64-bits)>>(64-bits) != n {
			return value.ErrRange
		}
		column.AppendWords(value.Words{uint64(n)})
		return nil
	}
}

func unsignedStorer(bits int) storer {
	return func(column *vector.Column, c *cell) (err error) {
		n := uint64(c.n)
		if c.kind != intCell || c.n < 0 {
			if n, err = value.ParseUint(c.numeral(nil)); err != nil {
				return err
			}
		}
		if n>>bits != 0 {
			return value.ErrRange
		}
		column.AppendWords(value.Words{n})
		return nil
	}
}

func floatStorer(bits int) storer {
	return func(column *vector.Column, c *cell) (err error) {
		f := c.float()
		if c.kind != floatCell || bits == 32 && float64(float32(f)) != f {
			var buffer [32]byte
			f, err = value.ParseFloat(c.numeral(buffer[:0]), bits)
		}
		if bits == 32 {
			return put(column, float32(f), err)
		}
		return put(column, f, err)
	}
}

func decimalStorer(t schema.Type) storer {
	return func(column *vector.Column, c *cell) error {
		var buffer [32]byte
		words, err := value.ParseDecimal(c.numeral(buffer[:0]), t.Precision, t.Scale)
		if err == nil {
			column.AppendWords(words)
		}
		return err
	}
}

var timeParsers = map[schema.Kind]func([]byte, schema.Unit) (int64, error){
	schema.Time:      value.ParseTime,
	schema.DateTime:  value.ParseDateTime,
	schema.Timestamp: value.ParseTimestamp,
	schema.Duration:  value.ParseDuration,
}

const dayMicros = 24 * 60 * 60 * 1e6

// TimeParser returns the parser of the text in a column of a time type. In a column of instants,
// a time without an offset is in UTC.
func TimeParser(kind schema.Kind) func([]byte, schema.Unit) (int64, error) {
	if kind != schema.Timestamp {
		return timeParsers[kind]
	}
	return func(text []byte, unit schema.Unit) (int64, error) {
		if ticks, err := value.ParseDateTime(text, unit); err == nil {
			return ticks, nil
		}
		return value.ParseTimestamp(text, unit)
	}
}

func timeStorer(t, declared schema.Type) storer {
	parse, micros := timeParsers[t.Kind], max(1e6/t.Unit.PerSecond(), 1)
	if t.Kind == declared.Kind {
		parse = TimeParser(t.Kind)
	}
	return func(column *vector.Column, c *cell) error {
		switch {
		case c.kind == intCell && t.Kind == schema.Duration:
			return put(column, c.n, nil)
		case c.kind != microsCell:
			ticks, err := parse(c.text(), t.Unit)
			return put(column, ticks, err)
		case t.Unit == schema.Nanosecond || t.Kind == schema.Time && c.n >= dayMicros:
			return value.ErrRange
		case c.n%micros != 0:
			return value.ErrInexact
		}
		return put(column, c.n/micros, nil)
	}
}

func storeDate(column *vector.Column, c *cell) error {
	if c.kind == daysCell {
		return put(column, int32(c.n), nil)
	}
	days, err := value.ParseDate(c.text())
	return put(column, days, err)
}

func storeBool(column *vector.Column, c *cell) error {
	if c.kind == intCell && uint64(c.n) <= 1 {
		return put(column, c.n == 1, nil)
	}
	b, err := value.ParseBool(c.text())
	return put(column, b, err)
}

func storeUUID(column *vector.Column, c *cell) error {
	if c.kind == blobCell && len(c.bytes) == 16 {
		return put(column, [16]byte(c.bytes), nil)
	}
	id, err := value.ParseUUID(c.text())
	return put(column, id, err)
}

func storeBytes(column *vector.Column, c *cell) error {
	if c.kind != blobCell {
		return value.ErrSyntax
	}
	column.AppendBytes(c.bytes)
	return nil
}

func isJSON(c *cell) bool {
	return c.kind == intCell || c.kind == floatCell && math.Abs(c.float()) <= math.MaxFloat64 || json.Valid(c.text())
}

func stringStorer(declared schema.Type) storer {
	others := textStorer(declared, func(c *cell) bool { return c.kind != intCell && c.kind != floatCell && c.kind != blobCell }, (*cell).appendText)
	return func(column *vector.Column, c *cell) error {
		if c.kind != textCell || !utf8.Valid(c.bytes) {
			return others(column, c)
		}
		column.AppendBytes(c.bytes)
		return nil
	}
}

func textStorer(declared schema.Type, takes func(*cell) bool, spell func(*cell, []byte, schema.Type) []byte) storer {
	const shortValue = 48
	return func(column *vector.Column, c *cell) error {
		if !takes(c) {
			return value.ErrSyntax
		}
		if !utf8.Valid(c.text()) {
			return errEncoding
		}
		size := shortValue
		if c.kind >= textCell {
			size += len(c.bytes)
		}
		column.EndText(spell(c, column.Room(size), declared))
		return nil
	}
}

// parseError is a parser's, which gives its own remedy.
type parseError struct{ error }

func parsingStorer(parser *value.Parser) storer {
	return func(column *vector.Column, c *cell) error {
		words, err := parser.Parse(c.bytes)
		if err != nil {
			return parseError{err}
		}
		column.AppendWords(words)
		return nil
	}
}

func listStorer(element storer) storer {
	return func(column *vector.Column, c *cell) error {
		if c.kind != listCell {
			return value.ErrSyntax
		}
		for item := range c.elements {
			if err := element.store(column.Children[0], item); err != nil {
				column.Truncate(column.Len())
				return err
			}
		}
		column.EndNested()
		return nil
	}
}
