// Package shapes generates the benchmark tables. The same shape, rows and seed
// always give the same bytes.
package shapes

import (
	"bufio"
	"io"
	"math/rand/v2"
)

// Shape is a kind of table.
type Shape struct {
	Name     string
	Format   string // the extension of what Write produces
	RowBytes int    // roughly
	write    func(w *bufio.Writer, r *rand.Rand, rows int)
}

// The shapes.
var (
	// Orders has keys, money, dates, text with few values, and a comment.
	Orders = Shape{"orders", "csv", 99, orders}
	// Trips has times in order over 30 days, floats and empty cells.
	Trips = Shape{"trips", "csv", 89, trips}
	// Reviews has long quoted text with commas, quotes, line breaks and non-ASCII letters.
	Reviews = Shape{"reviews", "csv", 301, reviews}
	// Wide has 200 columns.
	Wide = Shape{"wide", "csv", 1090, wide}
	// Events has optional keys, a nested object and a list.
	Events = Shape{"events", "jsonl", 146, events}
	// Sensors has UUIDs, 17-digit floats and microsecond times.
	Sensors = Shape{"sensors", "csv", 126, sensors}
	// Survey has 60 columns that are mostly empty.
	Survey = Shape{"survey", "csv", 88, survey}
	// Places is mostly text in non-Latin scripts.
	Places = Shape{"places", "csv", 96, places}
	// Ledger has quoted text, signed amounts, times in milliseconds and CRLF.
	Ledger = Shape{"ledger", "csv", 136, ledger}
	// Metrics has epoch times, counters, and floats of every magnitude.
	Metrics = Shape{"metrics", "csv", 115, metrics}
	// Requests has URLs, escapes and two nested objects, spaced as Python writes JSON.
	Requests = Shape{"requests", "jsonl", 340, requests}
	// Parcels has UUIDs, microsecond times, 17-digit floats, sparse columns and addresses in many scripts.
	Parcels = Shape{"parcels", "csv", 174, parcels}
	// Trades has 19-digit keys, UUIDs, microsecond times, 17-digit floats and optional keys.
	Trades = Shape{"trades", "jsonl", 184, trades}
	// Tickets has prose from large vocabularies in three scripts, UUIDs, microsecond times, 17-digit floats and sparse columns.
	Tickets = Shape{"tickets", "csv", 257, tickets}
	// Spans has hexadecimal keys, microsecond times, a list of floats, and nested objects of which one is rare.
	Spans = Shape{"spans", "jsonl", 188, spans}

	All = []Shape{Orders, Trips, Reviews, Wide, Events, Sensors, Survey, Places, Ledger, Metrics, Requests, Parcels, Trades, Tickets, Spans}
)

// Write writes a table of the shape.
func (s Shape) Write(w io.Writer, rows int, seed uint64) error {
	buffered := bufio.NewWriterSize(w, 1<<20)
	s.write(buffered, rand.New(rand.NewPCG(seed, 0)), rows)
	return buffered.Flush()
}
