package parquetfmt

import (
	"bytes"
	"math/bits"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weft-data/weft/internal/vector"
)

// leafReader decodes one column chunk, some rows at a time. Its buffers are pooled.
type leafReader struct {
	leaf  *node
	pages pageReader
	// nextRow counts from the start of the group, which has groupRows.
	nextRow, groupRows int64

	page           storedPage
	left           int // entries in the page that are not yet taken
	repetitionRuns runs[uint8]
	definitionRuns runs[uint8]
	lookahead      []byte // repetition levels that are decoded but not yet taken
	lookBuffer     []byte
	decoder        valueDecoder

	// These hold what the last read took, and then what build made of it.
	entries     int
	repetitions []byte
	definitions []byte
	values      values
	array       arrow.Array
}

// read takes the entries of the next rows.
func (r *leafReader) read(rows int) error {
	r.nextRow += int64(rows)
	r.entries, r.repetitions, r.definitions, r.decoder.pending = 0, r.repetitions[:0], r.definitions[:0], r.decoder.pending[:0]
	r.dropArray()
	r.values.reset(r.leaf, rows)
	for complete := false; !complete && (r.left > 0 || r.pages.unread > 0); {
		if err := r.loadPage(); err != nil {
			return err
		}
		entries, started := min(rows, r.left), min(rows, r.left)
		complete = started == rows
		if r.leaf.repeat > 0 {
			if err := r.lookAhead(); err != nil {
				return err
			}
			entries, started = entriesOfRows(r.lookahead, rows)
			// A row with lists is complete only when the next one is seen to start.
			complete = entries < len(r.lookahead)
			r.lookahead = r.lookahead[copy(extend(&r.repetitions, entries), r.lookahead):]
		}
		rows -= started
		if err := r.take(entries); err != nil {
			return err
		}
	}
	if rows > 0 || r.nextRow == r.groupRows && (r.left > 0 || r.pages.unread > 0) || len(r.repetitions) > 0 && r.repetitions[0] != 0 {
		return damaged("its values do not make up the rows of their group")
	}
	return nil
}

// loadPage moves on to a data page if the present one is used up.
func (r *leafReader) loadPage() error {
	for r.left == 0 {
		if err := r.pages.next(r.leaf, &r.page); err != nil {
			return err
		}
		if r.page.isDictionary {
			if err := r.decoder.loadDictionary(r.leaf, &r.page); err != nil {
				return err
			}
			continue
		}
		r.left = r.page.entries
		r.repetitionRuns = levelRuns(r.page.repetitions, bits.Len8(r.leaf.repeat))
		r.definitionRuns = levelRuns(r.page.definitions, bits.Len8(r.leaf.present))
		if err := r.decoder.start(r.leaf, &r.page); err != nil {
			return err
		}
	}
	return nil
}

func (r *leafReader) lookAhead() error {
	const lookaheadEntries = 4 << 10
	if len(r.lookahead) > 0 {
		return nil
	}
	r.lookBuffer = r.lookBuffer[:0]
	r.lookahead = extend(&r.lookBuffer, min(r.left, lookaheadEntries))
	return readLevels(&r.repetitionRuns, r.lookahead, r.leaf.repeat)
}

// entriesOfRows returns how many entries come before a row too many starts, and
// how many rows start among them.
func entriesOfRows(repetitions []byte, rows int) (entries, started int) {
	if all := bytes.Count(repetitions, []byte{0}); all <= rows {
		return len(repetitions), all
	}
	for ; repetitions[entries] != 0 || started < rows; entries++ {
		if repetitions[entries] == 0 {
			started++
		}
	}
	return entries, started
}

// take decodes the definition levels and values of n entries.
func (r *leafReader) take(n int) error {
	r.left -= n
	r.entries += n
	if r.leaf.present > 0 {
		definitions := extend(&r.definitions, n)
		if err := readLevels(&r.definitionRuns, definitions, r.leaf.present); err != nil {
			return err
		}
		n = bytes.Count(definitions, []byte{r.leaf.present})
	}
	if err := r.decoder.decode(r.leaf, &r.page, &r.values, n); err != nil || r.left > 0 {
		return err
	}
	return r.page.finish()
}

func readLevels(from *runs[uint8], dst []byte, highest uint8) error {
	if err := from.read(dst); err != nil {
		return err
	}
	if widthAllowsMore := highest&(highest+1) != 0; widthAllowsMore && len(dst) > 0 && slices.Max(dst) > highest {
		return damaged("a level is deeper than the schema")
	}
	return nil
}

func (r *leafReader) free() {
	r.pages.bytes.free()
	r.page.free()
	r.decoder.free()
	r.values.free()
	vector.Free(r.lookBuffer)
	vector.Free(r.repetitions)
	vector.Free(r.definitions)
	r.dropArray()
}

func (r *leafReader) dropArray() {
	if r.array != nil {
		r.array.Release()
		r.array = nil
	}
}
