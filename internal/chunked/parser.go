// Package chunked reads text formats in parallel and infers their schema from
// every row, in one pass when the guess from the first chunk holds.
package chunked

import (
	"context"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/schema"
)

// MaxRecordBytes is the longest record that a text format reads.
const MaxRecordBytes = 64 << 20

// HeavyBytes is a size that only a very long record gives a chunk. Reading one
// takes many times that much memory, so the next is not read until it is done with.
const HeavyBytes = 8 << 20

// MostChunkBytes is the greatest size that [ChunkBytes] chooses.
const MostChunkBytes = 6 << 20

// ChunkBytes returns the size that the user gave, or else one that grows with the
// columns, each of which costs something in every batch. Past a modest size it
// grows more slowly, to spare memory.
func ChunkBytes(given, columns int) int {
	const least, modest, perColumn = 1 << 20, 3 << 20, 2 << 10
	if given > 0 {
		return given
	}
	return min(max(least, min(columns*perColumn, modest), columns*perColumn/4), MostChunkBytes)
}

// Parser is a text format. E is its evidence about the columns of some chunks,
// and P its plan for parsing them.
type Parser[E any, P Plan[E]] interface {
	// Split starts to cut an input into chunks. It is called once for each pass.
	Split(context.Context, batch.Input, batch.Request) (Splitter[E, P], error)
	// Merge adds the evidence of a later chunk to total and returns the sum.
	Merge(total, later E) (E, error)
	// Plan decides the columns and their types.
	Plan(E, batch.Request) (P, error)
}

// Plan is a decision on how to parse. Workers share it and never change it, and
// it keeps no reference into the evidence that it came from.
type Plan[E any] interface {
	Schema() schema.Schema
	// Holds reports whether the evidence still leads to this plan.
	Holds(E) bool
	// Final reports whether no further row of the same input can change the
	// plan, as when every column is declared.
	Final() bool
	// Notices reports the judgements made, given the evidence of all rows.
	Notices(E) []batch.Notice
}

// Splitter cuts one input at record boundaries.
type Splitter[E, P any] interface {
	// Next returns the next chunk, or io.EOF. Every input has at least one.
	Next() (Chunk[E, P], error)
	Close() error
}

// Chunk is a run of whole records. Survey and Parse may each be called once, in
// that order, on any goroutine and after the splitter was closed.
type Chunk[E, P any] interface {
	// Survey collects evidence and builds nothing. It passes over bad rows.
	Survey() (E, error)
	// Parse builds the rows and collects the evidence that Survey would, though
	// it may leave out what the plan came from.
	// When an undeclared value does not fit the plan, it returns no batch, that
	// evidence, and [batch.ErrWrongGuess].
	Parse(P) (batch.Batch, E, error)
	// Size returns about how many bytes of text it holds.
	Size() int
	// Release drops the reader's reference to the text. A batch's Origin holds its own.
	Release()
}

// sized is a chunk whose text does not bound the size of its batch.
type sized interface {
	// Oversized reports whether the splitter would have cut the chunk much
	// smaller, had it known the latest plan.
	Oversized() bool
}

func isOversized[E, P any](chunk Chunk[E, P]) bool {
	s, ok := chunk.(sized)
	return ok && s.Oversized()
}
