package run

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/storage"
)

// Rejects says where bad rows go, and how many there may be.
type Rejects struct {
	// FS and Path name a JSON Lines file, which a successful run replaces even
	// when it rejects nothing. With no FS, bad rows are only counted.
	FS   storage.FileSystem
	Path string
	Max  Limit
}

// inPlace reports whether the rejects go where an attempt cannot take them back.
func (r *Rejects) inPlace(ctx context.Context) bool {
	if r == nil || r.FS == nil {
		return false
	}
	info, err := r.FS.Stat(ctx, r.Path)
	return err == nil && info.Stream
}

// Limit is the most rows that a run may reject. The zero Limit allows any number.
type Limit struct {
	text    string
	amount  float64
	percent bool
}

// ParseLimit reads a number of rows, "100", or a share of the rows read, "0.5%".
func ParseLimit(text string) (Limit, error) {
	number, percent := strings.CutSuffix(strings.TrimSpace(text), "%")
	amount, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if valid := amount >= 0 && (percent && amount <= 100 || !percent && amount == float64(int64(amount))); err != nil || !valid {
		return Limit{}, fmt.Errorf("%q is neither a number of rows, such as 100, nor a share, such as 0.5%%", text)
	}
	return Limit{text: text, amount: amount, percent: percent}, nil
}

// rejectLog is one attempt's bad rows.
type rejectLog struct {
	policy   *Rejects
	draft    storage.Draft
	buffer   *bufio.Writer
	encoder  *json.Encoder
	count    int64
	first    batch.BadRow
	failures []Failure
	byColumn map[string]int // positions in failures
}

func (l *rejectLog) begin(ctx context.Context, policy *Rejects) error {
	if l.policy, l.byColumn = policy, map[string]int{}; policy == nil || policy.FS == nil {
		return nil
	}
	draft, err := policy.FS.Create(ctx, policy.Path)
	if err != nil {
		return err
	}
	l.draft, l.buffer = draft, bufio.NewWriterSize(draft, 256<<10)
	l.encoder = json.NewEncoder(l.buffer)
	l.encoder.SetEscapeHTML(false)
	return nil
}

// rejectLine is a line of the rejects file. Line is the row's number in a source without lines.
type rejectLine struct {
	Source       string          `json:"source"`
	Line         int64           `json:"line"`
	Row          int64           `json:"row,omitempty"`
	Column       *string         `json:"column"`
	Value        *string         `json:"value"`
	Error        string          `json:"error"`
	DecimalComma bool            `json:"decimal_comma,omitempty"`
	Record       json.RawMessage `json:"record"`
}

func (l *rejectLog) add(rows batch.Batch) error {
	for i := range rows.Rejected {
		bad := &rows.Rejected[i]
		if l.policy == nil {
			return new(*bad)
		}
		l.tally(bad)
		if limit := l.policy.Max; limit.text != "" && !limit.percent && float64(l.count) > limit.amount {
			return l.tooMany()
		}
		if l.encoder == nil {
			continue
		}
		line := rejectLine{Source: bad.Source, Line: bad.Line, Row: bad.Row, Error: bad.Cause, DecimalComma: rows.DecimalComma, Record: bad.Record}
		if line.Line == 0 {
			line.Line, line.Row = bad.Row, 0
		}
		if bad.Column != "" {
			line.Column = &bad.Column
		}
		if bad.Column != "" && bad.Value != "" {
			line.Value = &bad.Value
		}
		if err := l.encoder.Encode(line); err != nil {
			return err
		}
	}
	return nil
}

func (l *rejectLog) tally(bad *batch.BadRow) {
	if l.count++; l.count == 1 {
		l.first = *bad
	}
	at, ok := l.byColumn[bad.Column]
	if !ok {
		at = len(l.failures)
		l.byColumn[bad.Column] = at
		l.failures = append(l.failures, Failure{Column: bad.Column, First: bad.Error()})
	}
	l.failures[at].Rows++
}

func (l *rejectLog) tooMany() error {
	return fmt.Errorf("more rows are bad than --max-rejects %s allows; the first is %w", l.policy.Max.text, &l.first)
}

// publish checks the share of rejected rows, now that all are counted, and completes the file.
func (l *rejectLog) publish(read int64) error {
	if l.policy != nil && l.policy.Max.percent && float64(l.count)*100 > l.policy.Max.amount*float64(read) {
		return fmt.Errorf("%d of %d rows were rejected: %w", l.count, read, l.tooMany())
	}
	if l.draft == nil {
		return nil
	}
	if err := l.buffer.Flush(); err != nil {
		return err
	}
	return l.draft.Publish()
}

func (l *rejectLog) discard() error {
	if l.draft == nil {
		return nil
	}
	return l.draft.Discard()
}
