package dataset

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/merge"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/storage"
	"github.com/weft-data/weft/storage/local"
)

// Commit decides under a lock, from what the dataset holds by then, and stages
// every file before it publishes any. A run that writes one partition and changes
// no column locks only that partition.
func (t *tx) Commit(ctx context.Context) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if err := t.flush(ctx); err != nil {
		return err
	}
	keys := t.scope.Touched(slices.Collect(maps.Keys(t.byKey)))
	var err error
	switch len(keys) {
	case 0:
		batch.Notify(ctx, batch.Notice{Topic: "no-partitions", Message: fmt.Sprintf(
			"there are no rows, so %s is left as it was; --window writes empty partitions", t.dir)})
	case 1:
		if err = t.commitLocked(ctx, dirName(t.scope.Scheme, keys[0]), keys); !errors.Is(err, errWholeLock) {
			break
		}
		fallthrough
	default:
		err = t.commitLocked(ctx, "", keys)
	}
	if err == nil {
		_ = t.stage.Close() // the rows are in place, and a later run removes what is left
	}
	return err
}

var errWholeLock = errors.New("the commit concerns the whole dataset")

// commit is a transaction's work under the lock.
type commit struct {
	*tx
	found state
	final encoding
}

func (t *tx) commitLocked(ctx context.Context, part string, keys []partition.Key) error {
	unlock, err := t.store.Lock(ctx, t.dir, part)
	if err != nil {
		return err
	}
	defer unlock()
	c := commit{tx: t}
	if c.found, err = t.admit(ctx, &t.scope, keys); err != nil {
		return err
	}
	if c.final, err = c.settle(); err != nil {
		return err
	}
	if part != "" && (c.changesColumns() || c.found.stale || c.alignsAll()) {
		return errWholeLock
	}
	changes, err := c.decide(ctx, keys)
	if err != nil {
		return err
	}
	moves, err := collect(ctx, changes, func(ch change) (storage.Move, error) { return c.build(ctx, ch) })
	if err != nil {
		return err
	}
	if err := c.publish(ctx, changes, moves); err != nil {
		return err
	}
	merge.Announce(ctx, t.dir, c.found.binding(), c.final.columns)
	return nil
}

// settle returns the manifest that the dataset will have.
func (c commit) settle() (encoding, error) {
	m, err := c.evolve(c.found, c.encoding.columns, c.scope)
	switch {
	case err != nil:
		return encoding{}, err
	case len(c.parts) == 0 && c.found.exists():
		m = c.found.manifest // columns without rows prove nothing
	case len(c.parts) == 0:
		m.revision = 0
	}
	return c.newEncoding(m)
}

func (c commit) changesColumns() bool { return !c.final.equal(c.found.manifest) }

// alignsAll reports whether older partitions are rewritten with the final columns.
// A new column alone leaves them as they are, unless the user asks for more.
func (c commit) alignsAll() bool {
	firstRows := c.found.revision == 0 && c.changesColumns()
	return c.found.exists() && (firstRows || c.scope.Widen && (c.changesColumns() || c.found.markers != nil))
}

// change is what becomes of one partition.
type change struct {
	old  stored
	new  *part // nil when the run has no rows for it
	mode batch.Mode
}

// decide applies the write rules to the touched partitions, and returns those
// whose files change.
func (c commit) decide(ctx context.Context, touched []partition.Key) ([]change, error) {
	keys := touched
	if c.alignsAll() {
		all, err := c.keys(ctx, c.scope.Scheme)
		if err != nil {
			return nil, err
		}
		keys = batch.Scope{Scheme: c.scope.Scheme, Window: all}.Touched(touched)
	}
	olds, err := collect(waiting(ctx), keys, func(key partition.Key) (stored, error) {
		if c.found.exists() {
			return c.examine(ctx, c.found.manifest, key)
		}
		old, err := c.examine(ctx, c.final.manifest, key)
		if err == nil && old.exists() {
			err = c.foreign(dirName(c.scope.Scheme, key)) // only its name is like Weft's
		}
		return old, err
	})
	if err != nil {
		return nil, err
	}
	var changes []change
	isTouched := partition.Window(touched).Set()
	for _, old := range olds {
		ch := change{old: old, new: c.byKey[old.key], mode: batch.Append}
		if isTouched[old.key] {
			counts := batch.Change{Key: old.key, Has: old.rows}
			if ch.new != nil {
				counts.Gets = ch.new.rows
			}
			if ch.mode, err = c.scope.Decide(ctx, c.dir, counts); err != nil {
				return nil, err
			}
		}
		outdated := old.exists() && c.alignsAll() && !old.manifest.equal(c.final.manifest)
		if ch.new != nil || outdated || isTouched[old.key] && (!old.exists() || ch.mode == batch.Replace) {
			changes = append(changes, ch)
		}
	}
	return changes, nil
}

// build stages a partition's whole new file.
func (c commit) build(ctx context.Context, ch change) (storage.Move, error) {
	move := storage.Move{Name: storage.Join(c.dir, dirName(c.scope.Scheme, ch.old.key), c.final.kind.fileName()), Replaces: ch.old.Version}
	keepsOld := ch.mode != batch.Replace && ch.old.rows > 0
	if ch.new != nil && len(ch.new.paths) == 1 && !keepsOld && ch.mode != batch.Upsert && c.final.equal(c.encoding.manifest) {
		move.Path = ch.new.paths[0]
		return move, nil
	}
	writer, err := c.final.create(ctx, c.stage)
	if err != nil {
		return move, err
	}
	move.Path = writer.path
	readOld := func(visit visitor) error {
		if !keepsOld {
			return nil
		}
		return c.readOwn(ctx, ownFile{c.store, ch.old.Info, c.found.manifest}, c.final.fileColumns(), visit)
	}
	if ch.mode == batch.Upsert && ch.new != nil {
		err = c.upsert(ctx, readOld, ch.new, writer.write)
	} else if err = readOld(writer.write); err == nil && ch.new != nil {
		err = c.readNew(ctx, ch.new, writer.write)
	}
	return move, writer.finish(err)
}

func (c commit) readNew(ctx context.Context, p *part, visit visitor) error {
	disk := local.FileSystem{}
	for _, path := range p.paths {
		info, err := disk.Stat(ctx, path)
		if err == nil {
			err = c.readOwn(ctx, ownFile{disk, info, c.encoding.manifest}, c.final.fileColumns(), visit)
		}
		if bad, ok := errors.AsType[misfit](err); ok {
			return c.overtaken(bad.cause)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c commit) upsert(ctx context.Context, readOld func(visitor) error, p *part, visit visitor) error {
	var records []arrow.RecordBatch
	defer func() { releaseAll(records) }()
	err := c.readNew(ctx, p, func(rows arrow.RecordBatch) error {
		rows.Retain()
		records = append(records, rows)
		return nil
	})
	if err != nil {
		return err
	}
	rows, err := vector.Concat(records)
	if err != nil {
		return err
	}
	releaseAll(records)
	records = []arrow.RecordBatch{rows}
	upsert := merge.NewUpsert(ctx, c.final.fileColumns(), c.scope.Keys, c.given, rows)
	err = readOld(func(old arrow.RecordBatch) error {
		updated, err := upsert.Update(old)
		if err != nil {
			return err
		}
		return lend(updated, visit)
	})
	if err != nil {
		return err
	}
	return lend(upsert.Inserts(), visit)
}

// publish orders its steps so that, wherever it stops, the newest manifest can be
// found: the marker, the manifest's file, the other files, and last the old markers.
func (c commit) publish(ctx context.Context, changes []change, moves []storage.Move) error {
	if len(moves) == 0 {
		return nil
	}
	partitions, marker := len(moves), ""
	if c.changesColumns() && !c.hasFooter(c.final.kind) {
		sidecar, err := c.stageSidecar(ctx)
		if err != nil {
			return err
		}
		moves = slices.Insert(moves, 0, sidecar)
	}
	if c.found.exists() && c.changesColumns() || c.found.stale {
		marker = dirName(c.scope.Scheme, changes[0].old.key)
		if err := c.mark(ctx, marker); err != nil {
			return err
		}
	}
	if begun, err := c.stage.Publish(ctx, moves); err != nil {
		return c.unfinished(begun-(len(moves)-partitions), partitions, err)
	}
	if marker == "" && !c.alignsAll() {
		return nil
	}
	// A marker that stays behind only costs time.
	for _, old := range append(c.found.markers, marker) {
		if old != "" && (old != marker || c.alignsAll()) {
			_ = c.store.Remove(ctx, storage.Join(c.dir, storage.PrivateDir, old))
		}
	}
	return nil
}

func (c commit) mark(ctx context.Context, marker string) error {
	draft, err := c.store.Create(ctx, storage.Join(c.dir, storage.PrivateDir, marker))
	if err != nil {
		return err
	}
	defer draft.Discard()
	return draft.Publish()
}

func (c commit) stageSidecar(ctx context.Context) (storage.Move, error) {
	move := storage.Move{Name: storage.Join(c.dir, sidecarName)}
	old, err := c.store.Stat(ctx, move.Name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return move, err
	}
	text, err := c.final.encode()
	if err != nil {
		return move, err
	}
	path, draft, err := c.stage.Create()
	if err != nil {
		return move, err
	}
	defer draft.Discard()
	if _, err := draft.Write(append(text, '\n')); err != nil {
		return move, err
	}
	move.Path, move.Replaces = path, old.Version
	return move, draft.Publish()
}

// unfinished says what a failed publication left.
func (c commit) unfinished(begun, all int, cause error) error {
	switch {
	case begun <= 0:
		return cause
	case c.scope.Intent() == batch.Append:
		// The cause is hidden, so that nothing takes this for a failure to try again.
		return fmt.Errorf("%s; up to %d of %d partitions have the new rows, which a rerun would append twice", cause.Error(), begun, all)
	}
	return fmt.Errorf("%w; up to %d of %d partitions are new, the others are as they were", cause, begun, all)
}
