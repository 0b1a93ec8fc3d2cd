package sqlite

import (
	"bytes"
	"errors"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/schema"
)

// clockCollation compares a window's bounds with stored text as times. As text,
// a T or an offset would put a row on the wrong side, and no run would get it.
const clockCollation = "weft_clock"

// addClock defines the collation if a statement has times among its arguments.
// A time with an offset is read on their zone's clocks, and any other as written.
func addClock(conn *sqlite3.Conn, args []any) error {
	var zone *time.Location
	for _, arg := range args {
		if t, ok := arg.(time.Time); ok && (zone == nil || zone == time.UTC) {
			zone = t.Location()
		}
	}
	if zone == nil {
		return nil
	}
	return conn.CreateCollation(clockCollation, func(a, b []byte) int {
		first, firstIsTime := wallClock(a, zone)
		second, secondIsTime := wallClock(b, zone)
		if !firstIsTime || !secondIsTime {
			return bytes.Compare(a, b)
		}
		return first.Compare(second)
	})
}

func wallClock(text []byte, zone *time.Location) (time.Time, bool) {
	parsed := func(err error) bool { return err == nil || errors.Is(err, value.ErrInexact) }
	if micros, err := value.ParseDateTime(text, schema.Microsecond); parsed(err) {
		return time.UnixMicro(micros), true
	}
	micros, err := value.ParseTimestamp(text, schema.Microsecond)
	instant := time.UnixMicro(micros)
	_, offset := instant.In(zone).Zone()
	return instant.Add(time.Duration(offset) * time.Second), parsed(err)
}
