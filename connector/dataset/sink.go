package dataset

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/merge"
	"github.com/weft-data/weft/internal/route"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/schema"
)

// Describe implements [batch.Sink]. A scope without a scheme takes the dataset's.
func (d *Dataset) Describe(ctx context.Context, scope batch.Scope) (batch.Target, error) {
	target := batch.Target{Name: d.dir, Partitioned: true, Routes: true}
	adopted := scope.Scheme.IsZero()
	found, err := d.admit(ctx, &scope, scope.Window)
	if err != nil {
		return target, err
	}
	k, err := d.kindToWrite(found)
	if err != nil {
		return target, err
	}
	e, err := d.newEncoding(manifest{kind: k})
	if err != nil {
		return target, err
	}
	target.Schema, target.Effect = found.binding(), scope.Effect(d.dir)
	target.Founds = target.Schema.Len() == 0
	fitTo := target.Schema
	if scope.Widen && fitTo.Len() > 0 {
		if fitTo, err = d.untypeNulls(ctx, found.manifest); err != nil {
			return target, err
		}
	}
	if !found.exists() {
		if fitTo, err = d.foreignColumns(ctx, k); err != nil {
			return target, err
		}
		scope.Widen = false // their files are never rewritten
	}
	if adopted {
		target.Prepare = append(target.Prepare, route.Window(scope.Scheme, nil))
	}
	merge.AnnounceKeyReach(ctx, fitTo, scope)
	target.Prepare = append(target.Prepare, merge.Prepare(fitTo, scope)...)
	if scope.Scheme.Every == "" {
		target.Prepare = append(target.Prepare, merge.Check{Columns: []string{scope.Scheme.Column}, Faults: longNames})
	}
	if limits := e.sink.Format().Limits; limits != nil {
		target.Prepare = append(target.Prepare, limits)
	}
	return target, nil
}

// admit inspects the dataset and refuses a write under another partitioning.
func (d *Dataset) admit(ctx context.Context, scope *batch.Scope, near []partition.Key) (state, error) {
	found, err := d.inspect(ctx, scope.Scheme, near)
	switch {
	case err != nil:
		return found, err
	case !found.exists() && scope.Scheme.IsZero():
		return found, fmt.Errorf("%s is no dataset yet: say how to divide it with --partition", d.dir)
	case !found.exists():
		return found, d.checkNew(ctx, scope.Scheme)
	case !scope.Scheme.IsZero() && !found.matches(scope.Scheme):
		return found, fmt.Errorf("%s is partitioned by %s, not by %s: give the same --partition and --tz, or write to another directory",
			d.dir, found.scheme, scope.Scheme)
	}
	scope.Scheme = found.scheme
	return found, nil
}

func longNames(field schema.Field, column arrow.Array) (faults []batch.Fault) {
	if kind := field.Type.Kind; kind != schema.String && kind != schema.Bytes {
		return nil
	}
	scheme := partition.Scheme{Column: field.Name}
	surelyFits := (maxNameBytes - len(dirName(scheme, partition.Key{}))) / 5 // base64, then escapes
	texts, valid, format := vector.TextsOf(column), vector.ValidityOf(column), vector.Text(field.Type, column)
	for row := range column.Len() {
		if len(texts.At(row)) <= surelyFits || valid.IsNull(row) {
			continue
		}
		if text := string(format(nil, row)); len(dirName(scheme, partition.Key{Text: text})) > maxNameBytes {
			faults = append(faults, batch.Fault{Row: row, Value: text,
				Cause: "it is too long to name a directory; partition by another column, or set such rows aside with --rejects"})
		}
	}
	return faults
}

// untypeNulls returns the dataset's columns with the type null where they are
// text only because they have had no value. It reads until all have shown one.
func (d *Dataset) untypeNulls(ctx context.Context, m manifest) (schema.Schema, error) {
	places, err := d.places(ctx, m.scheme)
	if err != nil {
		return schema.Schema{}, err
	}
	vacancy := merge.NewVacancy(m.fileColumns())
	errAllSeen := errors.New("every column has a value")
	look := func(rows arrow.RecordBatch) error {
		if vacancy.Look(rows); vacancy.IsNone() {
			return errAllSeen
		}
		return nil
	}
	for i := 0; i < len(places) && !vacancy.IsNone(); i++ {
		file, err := d.examine(ctx, m, places[i])
		if err == nil && file.rows > 0 {
			err = d.readOwn(ctx, ownFile{d.store, file.Info, m}, m.fileColumns(), look)
		}
		if err != nil && !errors.Is(err, errAllSeen) {
			return schema.Schema{}, err
		}
	}
	fields := slices.Clone(m.columns.Fields())
	for _, field := range vacancy.Columns().Fields() {
		if field.Name != m.scheme.Column {
			fields[m.columns.Index(field.Name)] = field
		}
	}
	return schema.New(fields...), nil
}

// evolve returns the manifest after a write of rows with the given columns.
func (d *Dataset) evolve(found state, incoming schema.Schema, scope batch.Scope) (m manifest, err error) {
	m = manifest{scheme: scope.Scheme, revision: found.revision}
	if m.kind, err = d.kindToWrite(found); err != nil {
		return m, err
	}
	if m.columns, err = merge.Columns(found.binding(), incoming, scope); err != nil {
		return m, err
	}
	router, err := route.NewRouter(m.scheme, m.columns)
	if err != nil {
		return m, err
	}
	name := m.columns.Fields()[router.Column()].Name
	if found.exists() && name != found.scheme.Column {
		return m, fmt.Errorf("%s is partitioned by %q, which the input calls %q: mend that with --rename", d.dir, found.scheme.Column, name)
	}
	if m.scheme.Column = name; !m.columns.Equal(found.binding()) {
		m.revision++
	}
	return m, nil
}

// Begin implements [batch.Sink].
func (d *Dataset) Begin(ctx context.Context, incoming schema.Schema, scope batch.Scope) (batch.Tx, error) {
	found, err := d.admit(ctx, &scope, scope.Window)
	if err != nil {
		return nil, err
	}
	m, err := d.evolve(found, incoming, scope)
	if err != nil {
		return nil, err
	}
	if name := levelName(m.scheme); m.scheme.Every != "" && m.columns.Index(name) >= 0 {
		batch.Notify(ctx, batch.Notice{Topic: "shadowed-column", Column: name, Message: fmt.Sprintf(
			"column %q is named like the partitions of %s, so other tools may show their keys in its place; --rename avoids that", name, d.dir)})
	}
	scope.Scheme = m.scheme
	return d.newTx(ctx, found.binding(), m, incoming, scope)
}
