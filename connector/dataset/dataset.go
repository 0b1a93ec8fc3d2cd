// Package dataset reads and writes partitioned directories: one file for each
// partition, under COLUMN_day=2026-03-14/ or Hive's COLUMN=value/. It also reads
// the Hive-style directories of other tools.
package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"
	"time"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/format"
	"github.com/weft-data/weft/format/builtin"
	"github.com/weft-data/weft/internal/parallel"
	"github.com/weft-data/weft/internal/route"
	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/storage"
)

// Options says how a dataset's files are written, and how another tool's are read.
type Options struct {
	// Formats is by default the built-in ones.
	Formats *format.Registry
	// Format is a format's name, optionally with ".gz" or ".zst". When it is empty,
	// a dataset keeps its format and a new one is Parquet.
	Format      string
	Compression string
	format.ReadOptions
	// CheckReading, if set, may refuse a read. It gets the formats of the files that
	// ReadOptions applies to, and none if all files are Weft's own.
	CheckReading func(formats []string) error
}

// Dataset is a directory of partitions. Any number of runs, on any number of
// machines, may use it at once.
type Dataset struct {
	store   storage.Store
	dir     string
	options Options
}

var _ batch.Destination = (*Dataset)(nil)

// New returns the dataset in a directory, which need not exist. It does no I/O.
func New(fs storage.FileSystem, dir string, options Options) (*Dataset, error) {
	store, ok := fs.(storage.Store)
	if !ok {
		return nil, fmt.Errorf("the storage of %s cannot hold a dataset", dir)
	}
	if dir == "" {
		return nil, errors.New("a dataset needs a path")
	}
	options.Formats = builtin.Or(options.Formats)
	d := &Dataset{store: store, dir: cmp.Or(strings.TrimRight(dir, "/"), "/"), options: options}
	if options.Format != "" {
		if _, err := d.findKind(options.Formats.ForReading, options.Format); err != nil {
			return nil, err
		}
	}
	return d, nil
}

// Scheme implements [batch.Destination]. Another tool's directory is partitioned
// by the values of its first level.
func (d *Dataset) Scheme(ctx context.Context) (partition.Scheme, error) {
	return d.SchemeFor(ctx, "")
}

// SchemeFor is like [Dataset.Scheme] for a caller that is about to parse a window.
// It opens no file outside that window, if it can.
func (d *Dataset) SchemeFor(ctx context.Context, window string) (partition.Scheme, error) {
	first, err := d.firstLevel(ctx)
	if err != nil {
		return partition.Scheme{}, err
	}
	guess := first.scheme()
	keys, _ := guess.ParseWindow(window, time.Now()) // the caller reports a bad window
	found, err := d.inspect(ctx, guess, keys)
	if err != nil || found.exists() {
		return found.scheme, err
	}
	return partition.Scheme{Column: first.column}, nil
}

func (d *Dataset) firstLevel(ctx context.Context) (level, error) {
	for entry, err := range d.store.List(ctx, d.dir) {
		if found, ok := parseLevel(entry); ok || err != nil {
			return found, err
		}
	}
	return level{}, nil
}

// Partitions implements [batch.Destination]. Under the dataset's own scheme it
// lists empty partitions too, and reads only footers. A dataset that does not
// exist has none.
func (d *Dataset) Partitions(ctx context.Context, scheme partition.Scheme) ([]batch.Partition, error) {
	found, err := d.inspect(ctx, scheme, nil)
	if err != nil {
		return nil, err
	}
	if scheme.IsZero() {
		if scheme, err = d.Scheme(ctx); err != nil {
			return nil, err
		}
	}
	if found.exists() && found.matches(scheme) {
		partitions, err := d.ownPartitions(ctx, found.manifest)
		if !errors.Is(err, errForeign) {
			return partitions, err
		}
	}
	if scheme.IsZero() {
		return nil, nil
	}
	partitions, err := route.Count(ctx, d, scheme)
	if errors.Is(err, errNoData) {
		return nil, nil
	}
	return partitions, err
}

func (d *Dataset) ownPartitions(ctx context.Context, m manifest) ([]batch.Partition, error) {
	places, err := d.places(ctx, m.scheme)
	if err != nil {
		return nil, err
	}
	var partitions []batch.Partition
	for file, err := range each(waiting(ctx), places, func(p place) (stored, error) { return d.examine(ctx, m, p) }) {
		if err != nil {
			return nil, err
		}
		if file.exists() {
			partitions = append(partitions, batch.Partition{Key: file.key, Rows: file.rows})
		}
	}
	return partitions, nil
}

// each yields work(item) for each item, in order, working on several at once.
func each[In, Out any](ctx context.Context, items []In, work func(In) (Out, error)) iter.Seq2[Out, error] {
	next := func() (item In, err error) {
		if len(items) == 0 {
			return item, io.EOF
		}
		item, items = items[0], items[1:]
		return item, nil
	}
	return parallel.Map(ctx, next, work, func(Out) {})
}

// collect is like each for a caller that wants all the results.
func collect[In, Out any](ctx context.Context, items []In, work func(In) (Out, error)) ([]Out, error) {
	results := make([]Out, 0, len(items))
	for result, err := range each(ctx, items, work) {
		if err != nil {
			return nil, err
		}
		results = append(results, result)
	}
	return results, nil
}

// waiting returns the context for work that mostly waits for the storage.
func waiting(ctx context.Context) context.Context {
	const requestsAtOnce = 8
	return parallel.WithThreads(ctx, requestsAtOnce)
}

// internal returns the context for reading Weft's own files on the side, which is
// neither the run's progress nor input to pass judgement on.
func internal(ctx context.Context) context.Context {
	return batch.WithProgress(batch.WithNotices(ctx, func(batch.Notice) {}), func(_, _ int64) {})
}
