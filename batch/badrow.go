package batch

import (
	"encoding/json"
	"fmt"
	"strings"
)

// Position is a place in the input. Line and Row count from 1; 0 is unknown.
type Position struct {
	Source string
	Line   int64 // where the record starts, in a text file
	Row    int64 // in a source without lines, or with many records on a line
}

func (p Position) String() string {
	var parts []string
	if p.Source != "" {
		parts = append(parts, p.Source)
	}
	if p.Line > 0 {
		parts = append(parts, fmt.Sprint("line ", p.Line))
	}
	if p.Row > 0 {
		parts = append(parts, fmt.Sprint("row ", p.Row))
	}
	return strings.Join(parts, ", ")
}

// BadRow is a row that cannot arrive exactly. Readers and processors list it in
// [Batch.Rejected], and the run either sets it aside or fails with it.
type BadRow struct {
	Position
	Column string // empty when the row could not be split into columns
	Value  string
	Cause  string // with the remedy
	// Record is the row as a JSON object by column name or, when it could not
	// be split, its text as a JSON string.
	Record json.RawMessage
}

func (b *BadRow) Error() string {
	const shownRunes = 80
	where := b.String()
	if b.Column != "" {
		where = strings.TrimPrefix(fmt.Sprintf("%s, column %q", where, b.Column), ", ")
	}
	if b.Value != "" {
		where += fmt.Sprintf(", value %.*q", shownRunes, b.Value)
	}
	return strings.TrimPrefix(where+": "+b.Cause, ": ")
}
