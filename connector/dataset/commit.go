package dataset

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/merge"
	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/storage"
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
		if err = t.commitLocked(ctx, lockPart(t.scope.Scheme, keys[0]), keys); !errors.Is(err, errWholeLock) {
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
	merge.AnnounceRepeats(ctx, t.scope.Keys, t.repeats.Load())
	return nil
}

// settle returns the manifest that the dataset will have.
func (c commit) settle() (encoding, error) {
	m, err := c.evolve(c.found, c.need.Columns(), c.scope)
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
	keys := slices.Clone(touched)
	if c.alignsAll() {
		all, err := c.places(ctx, c.scope.Scheme)
		if err != nil {
			return nil, err
		}
		for _, p := range all {
			keys = append(keys, p.key)
		}
	}
	places, err := c.locate(ctx, c.scope.Scheme, c.scope.Touched(keys))
	if err != nil {
		return nil, err
	}
	olds, err := collect(waiting(ctx), places, func(p place) (stored, error) {
		if c.found.exists() {
			return c.examine(ctx, c.found.manifest, p)
		}
		old, err := c.examine(ctx, c.final.manifest, p)
		if err == nil && old.exists() {
			err = c.foreign(p.dir) // only its name is like Weft's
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
