package run

import (
	"sync"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/schema"
)

// Report says what a run did. When it committed, RowsRead is the sum of the other
// three counts. When it did not, RowsWritten is 0 and the rest say how far it got.
type Report struct {
	Committed    bool           `json:"committed"`
	RowsRead     int64          `json:"rows_read"`
	RowsWritten  int64          `json:"rows_written"`
	RowsRejected int64          `json:"rows_rejected"`
	RowsFiltered int64          `json:"rows_filtered"`
	Notices      []batch.Notice `json:"notices"`
	// Failures sums up the rejected rows by column, in order of first failure.
	Failures []Failure `json:"failures,omitempty"`
	// Schema is that of the rows written.
	Schema schema.Schema `json:"-"`
	// Destination names the sink, and Effect says what a commit does to it.
	Destination string `json:"destination,omitempty"`
	Effect      string `json:"-"`
}

// Failure counts the rows rejected for one column.
type Failure struct {
	Column string `json:"column"` // empty for rows that could not be split
	Rows   int64  `json:"rows"`
	First  string `json:"first"` // the first row's error
}

func (a *attempt) report(committed bool) Report {
	r := Report{
		Committed: committed, RowsRead: a.read(), RowsRejected: a.rejects.count, RowsFiltered: a.filtered,
		Notices: a.notices.list(), Failures: a.rejects.failures,
		Schema: a.schema, Destination: a.target.Name, Effect: a.target.Effect,
	}
	if committed {
		r.RowsWritten = a.written
	}
	return r
}

// notices collects each distinct notice once, in order of arrival.
type notices struct {
	mu    sync.Mutex
	order []batch.Notice
	seen  map[batch.Notice]bool
}

func (n *notices) add(notice batch.Notice) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.seen == nil {
		n.seen = map[batch.Notice]bool{}
	}
	if !n.seen[notice] {
		n.seen[notice], n.order = true, append(n.order, notice)
	}
}

func (n *notices) addAll(list []batch.Notice) {
	for _, notice := range list {
		n.add(notice)
	}
}

// list is never nil, so that a report's JSON always has a list.
func (n *notices) list() []batch.Notice {
	n.mu.Lock()
	defer n.mu.Unlock()
	return append([]batch.Notice{}, n.order...)
}
