package dataset

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/storage"
)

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
		marker = changes[0].old.dir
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
	return errors.Join(draft.Publish(), draft.Discard())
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
	if _, err := draft.Write(append(text, '\n')); err != nil {
		return move, errors.Join(err, draft.Discard())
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
