package dataset

import (
	"context"
	"fmt"
	"slices"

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
	router   *route.Router
	inFile   *arrow.Schema
	stage    storage.Stage

	parts     []*part // in order of first appearance
	byKey     map[partition.Key]*part
	open      []*part // the least recently used first
	finishing *parallel.Queue[struct{}]
	spool     *spool
}

// part is the new rows of one partition: those in its files, then those in the spool.
type part struct {
	key     partition.Key
	id      int
	rows    int64
	paths   []string
	writer  *fileWriter // of the last path, while it is open
	spooled bool
}

func (d *Dataset) newTx(ctx context.Context, m manifest, incoming schema.Schema, scope batch.Scope) (_ batch.Tx, err error) {
	t := &tx{
		Dataset: d, scope: scope, inside: scope.Window.Set(), given: incoming.Names(),
		inFile: vector.ArrowSchema(m.fileColumns()), byKey: map[partition.Key]*part{},
		finishing: parallel.NewQueue(ctx, func(struct{}) error { return nil }, func(struct{}) {}),
	}
	if t.encoding, err = d.newEncoding(m); err != nil {
		return nil, err
	}
	if t.reshape, err = merge.NewReshape(incoming, m.columns); err != nil {
		return nil, err
	}
	if t.router, err = route.NewRouter(m.scheme, m.columns); err != nil {
		return nil, err
	}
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
	groups := t.router.Group(all)
	columns := all.Columns()
	if len(columns) > t.inFile.NumFields() {
		columns = without(columns, t.router.Column())
	}
	record := array.NewRecordBatch(t.inFile, columns, all.NumRows())
	defer record.Release()
	for group, rows := range groups.Rows() {
		p, err := t.part(groups.Keys[group])
		if err != nil {
			return err
		}
		fresh := p.rows == 0 && len(groups.Keys) <= maxOpen
		if p.rows += int64(len(rows)); fresh || p.writer != nil {
			err = t.encode(ctx, p, batch.Batch{RecordBatch: record}.Part(rows))
		} else {
			p.spooled = true
			t.spool.add(record, p.id, rows)
		}
		if err != nil {
			return err
		}
	}
	return t.spool.spillIfFull()
}

func (t *tx) part(key partition.Key) (*part, error) {
	if p := t.byKey[key]; p != nil {
		return p, nil
	}
	if key.Null && t.scope.Scheme.Every != "" || t.scope.Window != nil && !t.inside[key] {
		return nil, fmt.Errorf("some rows belong to partition %q of %s, which this run may not write: declare %q with the type that the dataset has",
			key, t.dir, t.scope.Scheme.Column)
	}
	p := &part{key: key, id: len(t.parts)}
	t.byKey[key], t.parts = p, append(t.parts, p)
	return p, nil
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

// start gives a part an open file, unless it has one.
func (t *tx) start(ctx context.Context, p *part) (err error) {
	if p.writer == nil {
		if p.writer, err = t.encoding.create(ctx, t.stage); err == nil {
			p.paths = append(p.paths, p.writer.path)
		}
	}
	return err
}

// flush puts all rows into complete files.
func (t *tx) flush(ctx context.Context) error {
	if err := t.spool.seal(); err != nil {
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
	if err != nil {
		return err
	}
	t.spool.close()
	return t.finishing.Wait()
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
