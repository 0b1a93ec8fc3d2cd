package files

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/parallel"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/process"
	"github.com/weft-data/weft/schema"
)

// unite returns the rows of one or more sources in turn. Columns are unioned by
// name in order of first appearance, and take a type that holds every source's values.
func unite(sources ...group) batch.Source {
	if len(sources) == 1 {
		return sources[0]
	}
	return union(sources)
}

type union []group

func (u union) Open(ctx context.Context, request batch.Request) (batch.Stream, error) {
	request.Settled = true
	all, err := u.columns(ctx, request)
	if err != nil {
		return nil, err
	}
	if all.clash == schema.String { // so that 1.50 keeps its spelling
		request = all.binding(request, all.clashed)
	}
	// A source would judge a bound in its own type, in which 10 may follow 5, and not in the union's.
	request.Bounds = slices.DeleteFunc(slices.Clone(request.Bounds), func(bound batch.Bound) bool { return all.retyped[bound.Column] })
	s := schema.New(all.fields...)
	read := func(ctx context.Context, yield func(batch.Batch) bool) error {
		for i, source := range u {
			if more, err := readAs(ctx, source, all.binding(request, all.valueless[i]), s, yield); !more {
				return err
			}
		}
		return nil
	}
	return batch.NewStream(s, func(yield func(batch.Batch, error) bool) {
		var err error
		// Text is read ahead by its own reader, which knows when a record is too large for that.
		if pass := func(rows batch.Batch) bool { return yield(rows, nil) }; slices.ContainsFunc(u, isChunked) {
			err = read(ctx, pass)
		} else {
			err = readAhead(ctx, read, pass)
		}
		if err != nil {
			yield(batch.Batch{}, err)
		}
	}, nil), nil
}

func isChunked(files group) bool {
	_, ok := files[0].reader.(batch.MultiReader)
	return ok
}

// columns opens every source for its schema alone.
func (u union) columns(ctx context.Context, request batch.Request) (*unionColumns, error) {
	rest := u
	next := func() (source batch.Source, _ error) {
		if len(rest) == 0 {
			return nil, io.EOF
		}
		source, rest = rest[0], rest[1:]
		return source, nil
	}
	muted := batch.WithNotices(ctx, func(batch.Notice) {}) // they come again, in order, with the rows
	describe := func(source batch.Source) (schema.Schema, error) {
		stream, err := source.Open(muted, request)
		if err != nil {
			return schema.Schema{}, err
		}
		return stream.Schema(), stream.Close()
	}
	all := &unionColumns{at: map[string]int{}, retyped: map[string]bool{}, clash: schema.JSON}
	if slices.ContainsFunc(u, isUntyped) {
		all.clash = schema.String
	}
	for s, err := range parallel.Map(ctx, next, describe, func(schema.Schema) {}) {
		if err != nil {
			return nil, err
		}
		all.add(ctx, s)
	}
	return all, nil
}

func isUntyped(files group) bool { return files[0].codec.Untyped }

// unionColumns is the columns of the sources so far.
type unionColumns struct {
	fields  []schema.Field
	at      map[string]int
	clash   schema.Kind // for a column whose types have nothing in common
	clashed []string
	retyped map[string]bool // the columns whose type differs between sources
	// valueless lists, for each source, the columns that take their type from the others.
	valueless [][]string
}

func (c *unionColumns) add(ctx context.Context, s schema.Schema) {
	first := len(c.fields) == 0
	required := make([]bool, len(c.fields))
	var valueless []string
	for _, field := range s.Fields() {
		if field.Remark == value.NoValues {
			valueless = append(valueless, field.Name)
		}
		i, known := c.at[field.Name]
		if !known {
			field.NotNull = field.NotNull && first
			c.at[field.Name], c.fields = len(c.fields), append(c.fields, field)
			continue
		}
		required[i] = field.NotNull
		if !c.fields[i].Type.Equal(field.Type) {
			c.retyped[field.Name] = true
		}
		if c.fields[i].Remark == value.NoValues {
			c.fields[i].Type, c.fields[i].Remark = field.Type, field.Remark
		}
		if field.Remark == value.NoValues || slices.Contains(c.clashed, field.Name) {
			continue
		}
		common, ok := schema.Common(c.fields[i].Type, field.Type)
		if !ok {
			common, c.clashed = c.clash.Type(), append(c.clashed, field.Name)
			batch.Notify(ctx, batch.Notice{Topic: "mixed-types", Column: field.Name, Message: fmt.Sprintf(
				"column %q is %s in one file and %s in another, so it becomes %s; --type declares another type",
				field.Name, c.fields[i].Type, field.Type, common)})
		}
		c.fields[i].Type = common
	}
	c.valueless = append(c.valueless, valueless)
	for i, always := range required {
		c.fields[i].NotNull = c.fields[i].NotNull && always
	}
}

// binding returns the request with the named columns parsed into the union's types.
func (c *unionColumns) binding(request batch.Request, names []string) batch.Request {
	request.Stored = slices.Clip(request.Stored)
	for _, name := range names {
		path, field := []string{name}, c.fields[c.at[name]]
		if request.Rename != nil {
			path = request.Rename(path)
		}
		if len(path) == 1 && c.retyped[name] && !slices.Contains(schema.Names(request.Stored), path[0]) {
			request.Stored = append(request.Stored, schema.Field{Name: path[0], Type: field.Type})
		}
	}
	return request
}

// withDefaults lets a declared default fill a column that only some sources have.
func withDefaults(s schema.Schema, request batch.Request) schema.Schema {
	fields := slices.Clone(s.Fields())
	for i, declared := range request.Declarations(nil, s.Names()) {
		if declared != nil && !declared.Stored {
			fields[i].Default = declared.Default
		}
	}
	return schema.New(fields...)
}

// readAs yields one source's rows under the union's schema.
func readAs(ctx context.Context, source batch.Source, request batch.Request, s schema.Schema, yield func(batch.Batch) bool) (more bool, err error) {
	stream, err := source.Open(ctx, request)
	if err != nil {
		return false, err
	}
	defer stream.Close()
	var step batch.Step
	if !stream.Schema().Equal(s) {
		if step, err = (process.Conform{Schema: withDefaults(s, request), Reconcile: true}).Bind(ctx, stream.Schema()); err != nil {
			return false, err
		}
	}
	for rows, err := range batch.Then(ctx, stream, step).Batches() {
		if err != nil || !yield(rows) {
			return false, err
		}
	}
	return true, nil
}
