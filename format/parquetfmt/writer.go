package parquetfmt

import (
	"context"
	"io"
	"maps"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	parquet "github.com/parquet-go/parquet-go/format"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/format"
	"github.com/weft-data/weft/internal/columnar"
	"github.com/weft-data/weft/internal/parallel"
	"github.com/weft-data/weft/schema"
)

const (
	// A row group ends at groupRows rows, or sooner when it holds groupBytes.
	groupRows  = 128 << 10
	groupBytes = 44 << 20
	// weighEvery is how much input passes between looks at a group's size.
	weighEvery = 8 << 20
	// The columns' open pages share openBytes, within these limits for each.
	openBytes    = 12 << 20
	minPageBytes = 4<<10 - slack
	maxPageBytes = 256<<10 - slack
	// hugePageBytes is more than any slice but one huge row gives a page.
	hugePageBytes = 4 * sliceBytes
	// sliceBytes is the most input that is taken between chances to end a page.
	// A wide table takes more, since each column costs something in every slice.
	sliceBytes       = 2 << 20
	columnSliceBytes = minPageBytes / 2
	// taskBytes is enough work to be worth another goroutine.
	taskBytes = 256 << 10
)

type writer struct {
	codec    parquet.CompressionCodec
	metadata map[string]string
}

func newWriter(options format.WriteOptions) (batch.Writer, error) {
	codec, err := codecNamed(options.Compression)
	if err != nil {
		return nil, err
	}
	return writer{codec, options.Metadata}, nil
}

func (w writer) Begin(ctx context.Context, out io.Writer, s schema.Schema) (batch.Encoder, error) {
	elements, err := elementsOf(s)
	if err != nil {
		return nil, err
	}
	tree, err := buildTree(elements)
	if err != nil {
		return nil, err
	}
	e := &encoder{ctx: ctx, writer: w, out: output{to: out}, schema: s, elements: elements}
	e.queue = parallel.NewQueue(ctx, e.collect, func(t task) { freePages(t.pages) })
	bindWritten(tree, s.Fields())
	pageBytes := min(max(openBytes/max(len(leavesOf(tree)), 1), minPageBytes), maxPageBytes)
	for i, column := range tree {
		for _, leaf := range column.leaves() {
			e.columns = append(e.columns, newColumnWriter(leaf, i, pageBytes))
		}
	}
	e.chunks = make([]chunk, len(e.columns))
	return e, nil
}

// bindWritten gives the leaves the types of the arrays that will arrive.
func bindWritten(nodes []*node, fields []schema.Field) {
	for i, n := range nodes {
		n.seconds = n.typ.Unit == schema.Millisecond && fields[i].Type.Unit == schema.Second
		bindWritten(n.children, fields[i].Type.Fields)
	}
}

// encoder works in three stages. Write copies each column's values into its
// open page, and indexes a full page in the column's dictionary. Tasks then
// encode and compress full pages. Their results are collected in order, and
// written when a row group is complete.
type encoder struct {
	writer
	ctx      context.Context
	out      output
	schema   schema.Schema
	elements []parquet.SchemaElement

	columns   []*columnWriter
	appended  int64 // rows
	rows      int64 // in the open row group
	unweighed int64 // bytes of input in it since its size was last known to be safe
	queue     *parallel.Queue[task]

	chunks    []chunk
	groups    []encodedGroup
	total     int64 // rows written
	finishing bool
}

// task is some pages, the last of a row group when groupRows is set.
type task struct {
	pages     []*page
	groupRows int64
}

func (e *encoder) Write(b batch.Batch) error {
	for slice, size := range columnar.Split(b.RecordBatch, max(sliceBytes, columnSliceBytes*int64(len(e.columns)))) {
		if err := context.Cause(e.ctx); err != nil {
			return err
		}
		if err := e.append(slice, size); err != nil {
			return err
		}
	}
	return nil
}

func (e *encoder) append(record arrow.RecordBatch, size int64) error {
	err := e.eachColumn(size, func(c *columnWriter) error { return c.append(record.Column(c.field)) })
	if err != nil {
		return err
	}
	e.rows += record.NumRows()
	e.appended += record.NumRows()
	e.unweighed += size
	e.limitDictionaries()
	if err := e.submit(0); err != nil {
		return err
	}
	if full, err := e.groupIsFull(); !full || err != nil {
		return err
	}
	return e.endGroup()
}

// limitDictionaries estimates how many rows will fill a group. Thousands of columns
// would otherwise each hold a dictionary of values that have no time to recur.
func (e *encoder) limitDictionaries() {
	var distinct int64
	for _, c := range e.columns {
		distinct += c.distinctBytes()
	}
	rows := int(groupBytes / (1 + distinct/e.appended))
	for _, c := range e.columns {
		c.dictionary.largestSet = min(max(rows, leastLargestSet), mostLargestSet)
	}
}

func (e *encoder) eachColumn(size int64, work func(*columnWriter) error) error {
	threads := min(parallel.Threads(e.ctx), int(size/taskBytes))
	return parallel.Each(threads, len(e.columns), func(i int) error {
		return e.columns[i].leaf.blame(work(e.columns[i]))
	})
}

// groupIsFull waits for the tasks before it weighs the group, so that the file
// does not depend on their timing.
func (e *encoder) groupIsFull() (bool, error) {
	if e.rows >= groupRows || e.unweighed < groupBytes {
		return e.rows >= groupRows, nil
	}
	if err := e.queue.Wait(); err != nil {
		return false, err
	}
	var held int64
	for i, c := range e.columns {
		held += int64(c.size()) + e.chunks[i].metadata.CompressedSize
	}
	e.unweighed = min(held, groupBytes-weighEvery)
	return held >= groupBytes-weighEvery, nil
}

func (e *encoder) endGroup() error {
	if e.rows == 0 {
		return nil
	}
	rows := e.rows
	err := e.eachColumn(e.unweighed, func(c *columnWriter) error {
		c.endChunk()
		return nil
	})
	if err != nil {
		return err
	}
	e.rows, e.unweighed = 0, 0
	return e.submit(rows)
}

// submit starts tasks for the columns' full pages.
func (e *encoder) submit(groupRows int64) error {
	var next task
	size := 0
	for _, c := range e.columns {
		for len(c.full) > 0 {
			size += c.full[0].size()
			next.pages, c.full = append(next.pages, c.full[0]), c.full[1:]
			if size < taskBytes {
				continue
			}
			if err := e.start(next); err != nil {
				return err
			}
			next, size = task{}, 0
		}
	}
	if next.groupRows = groupRows; len(next.pages) == 0 && groupRows == 0 {
		return nil
	}
	return e.start(next)
}

func (e *encoder) start(t task) error {
	return e.queue.Go(func() (task, error) {
		for _, p := range t.pages {
			if err := p.encode(e.codec); err != nil {
				freePages(t.pages)
				return t, p.leaf.blame(err)
			}
		}
		return t, nil
	})
}

func (e *encoder) collect(t task) error {
	for _, p := range t.pages {
		e.chunks[p.leaf.column].add(p)
	}
	if t.groupRows == 0 {
		return nil
	}
	return e.writeGroup(t.groupRows)
}

func (e *encoder) writeGroup(rows int64) error {
	e.begin()
	group := rowGroup{NumRows: rows, FileOffset: e.out.size, Columns: make([]columnChunk, len(e.chunks))}
	for i := range e.chunks {
		metadata := e.chunks[i].flush(&e.out, e.columns[i].leaf, e.codec)
		group.Columns[i].Metadata = metadata
		group.TotalByteSize += metadata.UncompressedSize
		group.CompressedSize += metadata.CompressedSize
	}
	encoded, err := marshal(&group)
	if err != nil {
		return err
	}
	e.groups, e.total = append(e.groups, encoded), e.total+rows
	if e.finishing {
		return nil
	}
	return e.out.start()
}

func (e *encoder) begin() {
	if e.out.size == 0 {
		e.out.addCopy([]byte(magic))
	}
}

func (e *encoder) Finish() error {
	e.finishing = true
	if err := e.endGroup(); err != nil {
		return err
	}
	if err := e.queue.Wait(); err != nil {
		return err
	}
	footer, err := e.footer()
	if err != nil {
		return err
	}
	e.begin()
	e.out.addCopy(withTrailer(footer))
	return e.out.finish()
}

func (e *encoder) footer() ([]byte, error) {
	file := fileMetadata[encodedGroup]{
		Version:      1,
		Schema:       e.elements,
		NumRows:      e.total,
		RowGroups:    append([]encodedGroup{}, e.groups...),
		CreatedBy:    "weft version 1", // parquet-java trusts statistics only from "NAME version N"
		ColumnOrders: slices.Repeat([]parquet.ColumnOrder{{Value: &parquet.TypeDefinedOrder{}}}, len(e.columns)),
	}
	for _, key := range slices.Sorted(maps.Keys(e.metadata)) {
		if key != arrowSchemaKey {
			file.KeyValues = append(file.KeyValues, keyValue{key, e.metadata[key]})
		}
	}
	stored, err := encodeArrowSchema(e.schema)
	if err != nil {
		return nil, err
	}
	if stored != "" {
		file.KeyValues = append(file.KeyValues, keyValue{arrowSchemaKey, stored})
	}
	return marshal(&file)
}

func (e *encoder) Discard() {
	e.queue.Discard()
	e.out.discard()
	for i, c := range e.columns {
		c.free()
		e.chunks[i].free()
	}
}
