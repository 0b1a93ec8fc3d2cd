// Package partition divides a table by the values of one column or by periods of time.
package partition

import (
	"cmp"
	"strconv"
	"strings"
)

// NullName is how Hive, and a window, name the partition of null values.
const NullName = "__HIVE_DEFAULT_PARTITION__"

// Key names one partition: a period such as "2026-03-14", or a value as text.
type Key struct {
	Text string
	Null bool // the partition of the rows whose value is null
}

// String returns the key as a window spells it.
func (k Key) String() string {
	if k.Null {
		return NullName
	}
	return k.Text
}

// Compare orders keys: whole numbers by value, then other text, then null.
// Periods come in the order of time.
func (k Key) Compare(other Key) int {
	class, number := k.rank()
	otherClass, otherNumber := other.rank()
	return cmp.Or(cmp.Compare(class, otherClass), cmp.Compare(number, otherNumber), strings.Compare(k.Text, other.Text))
}

func (k Key) rank() (class int, number int64) {
	if k.Null {
		return 2, 0
	}
	if number, ok := wholeNumber(k.Text); ok {
		return 0, number
	}
	return 1, 0
}

func wholeNumber(text string) (int64, bool) {
	// Most keys are not numbers, and ParseInt allocates its error.
	if strings.TrimLeft(strings.TrimPrefix(text, "-"), "0123456789") != "" {
		return 0, false
	}
	number, err := strconv.ParseInt(text, 10, 64)
	return number, err == nil
}

// Partition is the rows of a table that have one key.
type Partition struct {
	Column string
	Key    Key
}

// TimePartition is the rows of a table whose time lies in one period.
type TimePartition struct {
	Partition
	// Wall bounds dates and datetimes, which count as written. Its times are
	// in UTC only to have no offset.
	Wall Range
	// Instants bounds timestamps. Its times are in the scheme's zone.
	Instants Range
}
