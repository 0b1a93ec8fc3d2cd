package dataset

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/connector/files"
	"github.com/weft-data/weft/format"
	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/schema"
	"github.com/weft-data/weft/storage"
)

var errForeign = errors.New("another tool's data")

func (d *Dataset) foreign(names ...string) error {
	return fmt.Errorf("%s is %w, which Weft does not touch: move it away, or write to another directory",
		storage.Join(d.dir, names...), errForeign)
}

// checkNew lets a dataset start only where no rows lie outside its partitions.
func (d *Dataset) checkNew(ctx context.Context, scheme partition.Scheme) error {
	for entry, err := range d.store.List(ctx, d.dir) {
		switch found, isLevel := parseLevel(entry); {
		case err != nil:
			return err
		case isLevel && !strings.EqualFold(found.column, levelName(scheme)):
			return fmt.Errorf("%s is partitioned by %s, not by %s: write to another directory", d.dir, found.scheme(), scheme)
		case !isLevel && !hidden(entry.Name) && (entry.Dir || d.isTable(entry.Name)):
			return d.foreign(entry.Name)
		}
	}
	return nil
}

// foreignColumns returns the columns in the files of another tool, if it has
// partitions here. New ones must agree with those, or its readers would round.
func (d *Dataset) foreignColumns(ctx context.Context, k kind) (schema.Schema, error) {
	ctx = internal(ctx)
	found, err := (&walker{Dataset: d, seen: map[string][]partition.Key{}}).walk(ctx)
	if err != nil || len(found) == 0 {
		return schema.Schema{}, err
	}
	wanted, _ := format.Extension(k.fileName())
	for _, file := range found {
		if extension, _ := format.Extension(file.Name); extension != wanted || file.depth != 2 {
			return schema.Schema{}, d.foreign(strings.TrimPrefix(file.Name, storage.Join(d.dir)))
		}
	}
	source, err := files.NewListedSource(files.SourceOptions{Formats: d.options.Formats}, d.store, found[0].Info)
	if err != nil {
		return schema.Schema{}, err
	}
	stream, err := source.Open(ctx, batch.Request{Settled: true})
	if err != nil {
		return schema.Schema{}, fmt.Errorf("%s holds %w: %w", d.dir, errForeign, err)
	}
	return stream.Schema(), stream.Close()
}
