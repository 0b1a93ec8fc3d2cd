package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/merge"
	"github.com/weft-data/weft/internal/parallel"
	"github.com/weft-data/weft/internal/route"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/schema"
	"github.com/weft-data/weft/storage"
	"github.com/weft-data/weft/storage/local"
)

// maxOpen is how many partitions are encoded as their rows arrive. That covers
// input in the order of its partitions. Other rows wait in the spool.
const maxOpen = 4

// tx stages the new rows of each partition. It takes no lock before Commit.
type tx struct {
	*Dataset
	scope    batch.Scope
	inside   map[partition.Key]bool // the window
	given    []string               // the input's columns
	encoding encoding
	reshape  merge.Reshape
	need     *merge.Need
	grouper  *route.Grouper
	inFile   *arrow.Schema
	stage    storage.Stage

	parts     []*part // by the grouper's numbers
	byKey     map[partition.Key]*part
	open      []*part // the least recently used first
	finishing *parallel.Queue[struct{}]
	spool     *spool
	present   []*part      // in the current batch
	picked    []int32      // one part's rows in it
	repeats   atomic.Int64 // the rows of an upsert that lost to a later one
}

// part is the new rows of one partition: those in its file, then those in the spool.
type part struct {
	id      int
	rows    int64
	path    string
	writer  *fileWriter // while the file is open
	spooled bool
	coming  int32 // its rows in the current batch
}

func (d *Dataset) newTx(ctx context.Context, stored schema.Schema, m manifest, incoming schema.Schema, scope batch.Scope) (_ batch.Tx, err error) {
	t := &tx{
		Dataset: d, scope: scope, inside: scope.Window.Set(), given: incoming.Names(), need: merge.NewNeed(stored, m.columns),
		inFile: vector.ArrowSchema(m.fileColumns()), byKey: map[partition.Key]*part{},
		finishing: parallel.NewQueue(ctx, func(struct{}) error { return nil }, func(struct{}) {}),
	}
	if t.encoding, err = d.newEncoding(m); err != nil {
		return nil, err
	}
	if t.reshape, err = merge.NewReshape(incoming, m.columns); err != nil {
		return nil, err
	}
	router, err := route.NewRouter(m.scheme, m.columns)
	if err != nil {
		return nil, err
	}
	t.grouper = router.NewGrouper()
	if t.stage, err = d.store.Stage(ctx, d.dir); err != nil {
		return nil, err
	}
	t.spool = &spool{stage: t.stage}
	return t, nil
}

// Write finds each row's partition itself, whatever the key says.
func (t *tx) Write(ctx context.Context, _ partition.Key, b batch.Batch) error {
	all, err := t.reshape(b.RecordBatch)
	if err != nil {
		return t.overtaken(err)
	}
	defer all.Release()
	t.need.Look(all)
	groups := t.grouper.Group(all)
	columns := all.Columns()
	if len(columns) > t.inFile.NumFields() {
		columns = without(columns, t.grouper.Column())
	}
	record := array.NewRecordBatch(t.inFile, columns, all.NumRows())
	defer record.Release()
	if err := t.addParts(groups.Keys[len(t.parts):]); err != nil {
		return err
	}
	return t.divide(ctx, record, groups.Runs)
}

func (t *tx) addParts(keys []partition.Key) error {
	for _, key := range keys {
		if key.Null && t.scope.Scheme.Every != "" || t.scope.Window != nil && !t.inside[key] {
			return fmt.Errorf("some rows belong to partition %q of %s, which this run may not write: declare %q with the type that the dataset has",
				key, t.dir, t.scope.Scheme.Column)
		}
		p := &part{id: len(t.parts)}
		t.byKey[key], t.parts = p, append(t.parts, p)
	}
	return nil
}

// divide hands each row to its partition's encoder or to the spool.
func (t *tx) divide(ctx context.Context, record arrow.RecordBatch, runs []route.Run) error {
	t.present = t.present[:0]
	for _, run := range runs {
		p := t.parts[run.Group]
		if p.coming == 0 {
			t.present = append(t.present, p)
		}
		p.coming += run.End - run.Start
	}
	spools := false
	for _, p := range t.present {
		count, fresh := p.coming, p.rows == 0 && len(t.present) <= maxOpen
		if p.rows, p.coming = p.rows+int64(count), 0; !fresh && p.writer == nil {
			p.spooled, spools = true, true
			continue
		}
		t.picked = appendRows(t.picked[:0], runs, int32(p.id))
		if err := t.encode(ctx, p, batch.Batch{RecordBatch: record}.Part(t.picked)); err != nil {
			return err
		}
	}
	if spools {
		t.spool.add(record, runs, func(id int32) bool { return t.parts[id].spooled })
	}
	return t.spool.spillIfFull()
}

func appendRows(rows []int32, runs []route.Run, group int32) []int32 {
	for _, run := range runs {
		for row := run.Start; run.Group == group && row < run.End; row++ {
			rows = append(rows, row)
		}
	}
	return rows
}

// encode takes over the rows.
func (t *tx) encode(ctx context.Context, p *part, rows batch.Batch) error {
	defer rows.Release()
	if err := t.start(ctx, p); err != nil {
		return err
	}
	if t.open = append(slices.DeleteFunc(t.open, func(other *part) bool { return other == p }), p); len(t.open) > maxOpen {
		writer := t.open[0].writer
		t.open[0].writer, t.open = nil, t.open[1:]
		if err := t.finishing.Go(func() (struct{}, error) { return struct{}{}, writer.finish(nil) }); err != nil {
			return err
		}
	}
	return p.writer.write(rows.RecordBatch)
}

// start gives a part an open file, unless it has one. The new file begins with the rows of any earlier one.
func (t *tx) start(ctx context.Context, p *part) (err error) {
	if p.writer != nil {
		return nil
	}
	if p.writer, err = t.encoding.create(ctx, t.stage); err != nil {
		return err
	}
	if p.path != "" {
		err = t.readNew(ctx, p, t.encoding.fileColumns(), p.writer.write)
	}
	p.path = p.writer.path
	return err
}

// readNew visits the rows of a part's file, converted for the given columns.
func (t *tx) readNew(ctx context.Context, p *part, as schema.Schema, visit visitor) error {
	disk := local.FileSystem{}
	info, err := disk.Stat(ctx, p.path)
	if err == nil {
		err = t.readOwn(ctx, ownFile{disk, info, t.encoding.manifest}, as, visit)
	}
	if bad, ok := errors.AsType[misfit](err); ok {
		return t.overtaken(bad.cause)
	}
	return err
}

// flush puts each part's rows into one complete file.
func (t *tx) flush(ctx context.Context) error {
	if err := cmp.Or(t.spool.seal(), t.finishing.Wait()); err != nil {
		return err
	}
	_, err := collect(ctx, t.parts, func(p *part) (_ struct{}, err error) {
		if p.spooled {
			if err = t.start(ctx, p); err == nil {
				err = t.spool.read(p.id, p.writer.write)
			}
		}
		if writer := p.writer; writer != nil {
			p.writer, err = nil, writer.finish(err)
		}
		return struct{}{}, err
	})
	if err == nil {
		t.spool.close()
	}
	return err
}

// overtaken explains why staged rows do not fit the dataset.
func (t *tx) overtaken(cause error) error {
	return temporary{fmt.Errorf("another run changed the columns of %s meanwhile, so run this one again: %w", t.dir, cause)}
}

type temporary struct{ error }

func (temporary) Temporary() bool { return true }

func (t *tx) Abort(ctx context.Context) error {
	t.finishing.Discard()
	for _, p := range t.parts {
		if p.writer != nil {
			_ = p.writer.tx.Abort(ctx) // its file goes with the stage
			p.writer = nil
		}
	}
	t.spool.close()
	return t.stage.Close()
}
