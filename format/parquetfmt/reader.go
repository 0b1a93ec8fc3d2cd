package parquetfmt

import (
	"context"
	"errors"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/columnar"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

type reader struct{}

// source is an open file and what is wanted of it.
type source struct {
	name   string
	file   batch.RandomAccess
	footer *footer

	schema      schema.Schema
	arrowSchema *arrow.Schema
	columns     []*node
	leaves      []*node
	tests       []boundTest
}

func open(ctx context.Context, in batch.Input) (*source, error) {
	file, err := in.OpenAt(ctx)
	if err != nil {
		return nil, err
	}
	s := &source{name: in.Name(), file: file}
	if s.footer, err = readFooter(file); err != nil {
		return nil, errors.Join(s.blame(err), file.Close())
	}
	return s, nil
}

func (s *source) blame(err error) error { return fmt.Errorf("%s: %w", s.name, err) }

func (reader) Summarize(ctx context.Context, in batch.Input) (batch.Summary, error) {
	s, err := open(ctx, in)
	if err != nil {
		return batch.Summary{}, err
	}
	metadata := s.footer.metadata()
	delete(metadata, arrowSchemaKey)
	return batch.Summary{Rows: s.footer.NumRows, Metadata: metadata}, s.file.Close()
}

func (reader) Read(ctx context.Context, in batch.Input, request batch.Request) (batch.Stream, error) {
	s, err := open(ctx, in)
	if err != nil {
		return nil, err
	}
	if err := s.plan(ctx, request); err != nil {
		return nil, errors.Join(s.blame(err), s.file.Close())
	}
	return batch.NewStream(s.schema, s.batches(ctx), s.file.Close), nil
}

// plan decides the columns to read and their types.
func (s *source) plan(ctx context.Context, request batch.Request) error {
	tree, err := buildTree(s.footer.Schema)
	if err != nil {
		return err
	}
	restore(tree, decodeArrowSchema(s.footer.metadata()[arrowSchemaKey]))
	selected, positions, err := columnar.Select(ctx, s.name, vector.ArrowSchema(schema.New(fieldsOf(tree)...)), request)
	if err != nil {
		return err
	}
	for _, at := range positions {
		s.columns = append(s.columns, tree[at])
	}
	bind(s.columns, selected.Fields())
	s.leaves = leavesOf(s.columns)
	if err := s.checkChunks(); err != nil {
		return err
	}
	if err := s.settleInt96(ctx); err != nil {
		return err
	}
	fields := selected.Fields()
	for i, column := range s.columns {
		fields[i].Type = column.typ
	}
	s.schema = schema.New(fields...)
	s.arrowSchema = vector.ArrowSchema(s.schema)
	s.tests = s.boundTests(request.Bounds)
	return nil
}

func (s *source) checkChunks() error {
	for i := range s.footer.RowGroups {
		group := &s.footer.RowGroups[i]
		for _, leaf := range s.leaves {
			if err := s.footer.checkChunk(group, leaf); err != nil && group.NumRows > 0 {
				return leaf.blame(err)
			}
		}
	}
	return nil
}
