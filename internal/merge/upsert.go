package merge

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// Upsert merges new rows, which it holds in memory, into a stream of stored ones.
// A stored row keeps its place, and its values in the columns that the input lacks.
type Upsert struct {
	columns schema.Schema
	keys    []int
	given   []int
	rows    arrow.RecordBatch
	latest  map[string]int32 // the last new row of each key
	firsts  []string         // the keys, in order of first appearance
	matched []bool           // by new row
}

// NewUpsert borrows the new rows for as long as it is used. Both they and the
// stored rows have the given columns, of which the input filled those in given.
// Keys that are not among the columns count as equal, as a partition's value is.
func NewUpsert(columns schema.Schema, keys, given []string, rows arrow.RecordBatch) *Upsert {
	present := func(names []string) []int {
		return slices.DeleteFunc(schema.Match(names, columns.Names()), func(at int) bool { return at < 0 })
	}
	u := &Upsert{
		columns: columns, keys: present(keys), given: present(given), rows: rows,
		latest: make(map[string]int32, rows.NumRows()), matched: make([]bool, rows.NumRows()),
	}
	u.eachKey(rows, func(row int, text []byte) {
		key := string(text)
		if _, repeated := u.latest[key]; !repeated {
			u.firsts = append(u.firsts, key)
		}
		u.latest[key] = int32(row)
	})
	return u
}

// Repeats counts the new rows that lose to a later one with their key.
func (u *Upsert) Repeats() int64 { return int64(len(u.matched) - len(u.firsts)) }

// AnnounceRepeats gives notice of the rows, if any, that lost to a later one with their key.
func AnnounceRepeats(ctx context.Context, keys []string, rows int64) {
	if rows > 0 {
		batch.Notify(ctx, batch.Notice{Topic: "repeated-key", Message: fmt.Sprintf(
			"the input repeats a key (%s), so the last row with it wins (duplicates left out: %d); more columns in --key tell them apart", strings.Join(keys, ", "), rows)})
	}
}

// eachKey spells each row's key as JSON values, which cannot run into each other.
func (u *Upsert) eachKey(record arrow.RecordBatch, visit func(row int, key []byte)) {
	formats := make([]vector.Formatter, len(u.keys))
	for i, at := range u.keys {
		formats[i] = vector.JSON(u.columns.Fields()[at].Type, record.Column(at))
	}
	var key []byte
	for row := range int(record.NumRows()) {
		key = key[:0]
		for _, format := range formats {
			key = append(format(key, row), ',')
		}
		visit(row, key)
	}
}

// Update returns stored rows with the new values of their keys. The caller releases them.
func (u *Upsert) Update(stored arrow.RecordBatch) (arrow.RecordBatch, error) {
	var updates []int32
	picks := make([]int32, stored.NumRows()) // among the stored rows and then the updates
	u.eachKey(stored, func(row int, key []byte) {
		picks[row] = int32(row)
		if update, found := u.latest[string(key)]; found {
			picks[row] = int32(len(picks) + len(updates))
			updates, u.matched[update] = append(updates, update), true
		}
	})
	if updates == nil {
		stored.Retain()
		return stored, nil
	}
	taken := vector.Take(u.rows, updates)
	defer taken.Release()
	both, err := vector.Concat([]arrow.RecordBatch{stored, taken})
	if err != nil {
		return nil, err
	}
	defer both.Release()
	columns := slices.Clone(stored.Columns())
	for _, at := range u.given {
		columns[at] = vector.TakeArray(both.Column(at), picks)
		defer columns[at].Release()
	}
	return array.NewRecordBatch(stored.Schema(), columns, stored.NumRows()), nil
}

// Inserts returns the new rows whose keys no call of Update has met. The caller releases them.
func (u *Upsert) Inserts() arrow.RecordBatch {
	var rows []int32
	for _, key := range u.firsts {
		if row := u.latest[key]; !u.matched[row] {
			rows = append(rows, row)
		}
	}
	return vector.Take(u.rows, rows)
}
