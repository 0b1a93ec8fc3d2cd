package grid

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// column is what a header says about one column.
type column struct {
	name string
	// key matches it with the columns of other inputs: its name or, if that
	// differs only in case, the name that declares it.
	key      string
	renamed  string // a notice, if the name is made up
	optional bool   // unnamed, with only unnamed columns to its right
	wanted   bool
	declared *batch.Declaration
	parser   *value.Parser // if it is declared with a fixed width
	// provenText tells the workers that the chunks merged so far leave nothing to learn.
	// In a wide table, no one chunk has enough rows to show that.
	provenText atomic.Bool
}

func (h *Header) declare(request batch.Request) error {
	wanted := request.Wanted(h.Names)
	for i, declared := range request.Declarations(nil, h.Names) {
		c := &h.columns[i]
		c.key, c.wanted = c.name, wanted[i]
		if declared == nil || declared.Type.Kind == schema.Foreign || declared.Type.Kind == schema.Null {
			continue // text cannot be parsed into those, so the run is left to convert
		}
		if c.declared = declared; request.Rename == nil && strings.EqualFold(c.name, declared.Name) {
			c.key = declared.Name
		}
		if vector.IsFixedWidth(declared.Type) {
			var err error
			rules := value.ParseRules{Reconcile: declared.Reconcile, Stored: declared.Stored, Locale: h.locale}
			if c.parser, err = value.NewParser(declared.Field, rules); err != nil {
				return fmt.Errorf("column %q: %w", declared.Name, err)
			}
		}
	}
	return nil
}

// Evidence is what some chunks say about their columns.
type Evidence struct {
	columns []columnEvidence
	notices []batch.Notice
	index   map[string]int // by key; made when inputs differ
}

type columnEvidence struct {
	*column
	value.Evidence
	needed bool // it has a value, or a name in some input
}

func (h *Header) newEvidence() *Evidence {
	e := &Evidence{columns: make([]columnEvidence, len(h.columns))}
	for i := range h.columns {
		e.columns[i] = columnEvidence{column: &h.columns[i], needed: !h.columns[i].optional}
	}
	return e
}

// Merge adds the evidence of a later chunk to total, matching columns by name.
func (o *Options) Merge(total, later *Evidence) (*Evidence, error) {
	total.notices = append(total.notices, later.notices...)
	for i := range later.columns {
		from := &later.columns[i]
		if i >= len(total.columns) || total.columns[i].key != from.key {
			i = total.find(from.column)
		}
		total.columns[i].Merge(&from.Evidence)
		from.provenText.Store(total.columns[i].IsText())
		total.columns[i].needed = total.columns[i].needed || from.needed
	}
	if len(total.columns) > schema.MaxColumns {
		return nil, fmt.Errorf("the inputs together have more than the limit of %d columns", schema.MaxColumns)
	}
	return total, nil
}

// find returns a column's position, adding it if it is new.
func (e *Evidence) find(c *column) int {
	if e.index == nil {
		e.index = make(map[string]int, len(e.columns))
		for i := range e.columns {
			e.index[e.columns[i].key] = i
		}
	}
	at, known := e.index[c.key]
	if !known {
		at = len(e.columns)
		e.index[c.key], e.columns = at, append(e.columns, columnEvidence{column: c})
	}
	return at
}

// kept returns the columns that the table has and the request wants.
func (e *Evidence) kept(request batch.Request) []*columnEvidence {
	var kept []*columnEvidence
	for i := range e.columns {
		if e.columns[i].needed {
			kept = append(kept, &e.columns[i])
		}
	}
	if request.Columns == nil {
		return kept
	}
	names := make([]string, len(kept))
	for i, c := range kept {
		names[i] = c.name
	}
	for i, wanted := range request.Wanted(names) {
		if !wanted {
			kept[i] = nil
		}
	}
	return slices.DeleteFunc(kept, func(c *columnEvidence) bool { return c == nil })
}
