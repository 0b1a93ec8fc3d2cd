package sqlite

import (
	"bytes"

	"github.com/ncruces/go-sqlite3"

	"github.com/weft-data/weft/connector/sqldb"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/schema"
)

// isSpelled reports whether a type is stored as text that can be written in several ways.
func isSpelled(t schema.Type) bool {
	return schema.Date <= t.Kind && t.Kind <= schema.Timestamp || t.Kind == schema.UUID || t.Precision > 0
}

// appendTime writes a time with a space and a fraction of fixed length, which
// sorts as text and which SQLite's date functions read.
func appendTime(dst []byte, t schema.Type, ticks int64) []byte {
	start := len(dst)
	if t.Kind == schema.Time {
		dst = value.AppendTime(dst, ticks, t.Unit)
	} else {
		dst = value.AppendDateTime(dst, ticks, t.Unit)
		dst[start+bytes.IndexByte(dst[start:], 'T')] = ' '
	}
	if digits := t.Unit.Digits(); digits > 0 {
		point := bytes.IndexByte(dst[start:], '.')
		if point < 0 {
			point, dst = len(dst)-start, append(dst, '.')
		}
		dst = append(dst, "000000000"[:digits-(len(dst)-start-point-1)]...)
	}
	if t.Kind == schema.Timestamp {
		dst = append(dst, 'Z')
	}
	return dst
}

// spellingFunction(value, type) is the value as Weft would have stored it, or
// null if it is not of the type. Weft's own statements use it to find the rows
// that other programs wrote. No table or index depends on it.
const spellingFunction = "weft_spelling"

func addSpelling(conn *sqlite3.Conn) error {
	types := map[string]schema.Type{}
	var result []byte
	return conn.CreateFunction(spellingFunction, 2, sqlite3.DETERMINISTIC|sqlite3.DIRECTONLY, func(call sqlite3.Context, args ...sqlite3.Value) {
		t, known := types[string(args[1].RawText())]
		var err error
		if !known {
			if t, err = schema.ParseType(args[1].Text()); err != nil {
				call.ResultError(err)
				return
			}
			types[args[1].Text()] = t
		}
		if t.Kind == schema.Float32 {
			resultFloat32(call, args[0])
			return
		}
		var text []byte
		switch args[0].Type() {
		case sqlite3.FLOAT: // SQLite's own spelling may differ from the shortest
			text = value.AppendFloat(nil, args[0].Float(), 64)
		case sqlite3.TEXT, sqlite3.INTEGER:
			text = args[0].RawText()
		}
		if result, err = respell(result[:0], text, t); err == nil {
			call.ResultRawText(result)
		}
	})
}

func resultFloat32(call sqlite3.Context, v sqlite3.Value) {
	if v.Type() == sqlite3.FLOAT {
		call.ResultFloat(float64(float32(v.Float())))
	} else {
		call.ResultValue(v)
	}
}

// spelled wraps a value, in place of %s, in the spelling function.
func spelled(t schema.Type) string { return spellingFunction + "(%s, '" + t.String() + "')" }

func respell(dst, text []byte, t schema.Type) ([]byte, error) {
	switch t.Kind {
	case schema.Date:
		days, err := value.ParseDate(text)
		return value.AppendDate(dst, days), err
	case schema.UUID:
		id, err := value.ParseUUID(text)
		return value.AppendUUID(dst, id), err
	case schema.Decimal:
		unscaled, err := value.ParseDecimal(text, t.Precision, t.Scale)
		return value.AppendDecimal(dst, unscaled, t.Scale), err
	}
	ticks, err := sqldb.TimeParser(t.Kind)(text, t.Unit)
	return appendTime(dst, t, ticks), err
}
