package pipeline

import (
	"context"
	"errors"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/config"
	"github.com/weft-data/weft/document"
	"github.com/weft-data/weft/internal/overlap"
	"github.com/weft-data/weft/process"
	"github.com/weft-data/weft/schema"
	"github.com/weft-data/weft/schemafile"
)

const conformType = "conform"

func conform() Entry[batch.Processor] {
	columns, _ := schemafile.Descriptor().Option("columns")
	columns.Required, columns.Doc = false, "The schema's columns, in place of a schema file."
	return Entry[batch.Processor]{
		Type: conformType, Doc: "Holds the rows to a schema.",
		Options: []document.Option{
			{Name: "schema", Type: document.URL, Check: checkPath, Doc: "The path of a schema file."},
			columns,
			{Name: "types", Type: document.TextMap, Check: checkTypes, Doc: "The types of single columns. Without a schema, the others stay as they are."},
			{Name: "mode", Choices: []string{"strict", "reconcile"}, Doc: "Whether exact values of another kind are errors, the default, or converted."},
			{Name: "extra", Choices: []string{"drop", "keep"}, Doc: "What becomes of columns that the schema lacks."},
		},
		Check:  checkConform,
		Stored: true,
		Build:  buildConform,
	}
}

func checkTypes(types document.Node) error {
	var errs []error
	for _, typ := range types.Items {
		errs = append(errs, document.At(typ.Key, schemafile.CheckType(typ)))
	}
	return errors.Join(errs...)
}

func checkConform(options document.Node) error {
	whole := options.Has("schema") || options.Has("columns")
	switch {
	case options.Has("schema") && options.Has("columns"):
		return errors.New("give only one of schema and columns")
	case !whole && !options.Has("types"):
		return errors.New("give schema, columns or types")
	case !whole && options.Has("extra"):
		return document.At("extra", errors.New("no column is extra without a schema"))
	}
	return schemafile.CheckNames(options)
}

func buildConform(ctx context.Context, env *Env, options document.Node) (batch.Processor, error) {
	declared, err := declaredSchema(ctx, env, options)
	if err != nil {
		return nil, err
	}
	var types []schema.Field
	for _, item := range options.Get("types").Items {
		typ, err := schema.ParseType(item.Text)
		if err != nil {
			return nil, err
		}
		types = append(types, schema.Field{Name: item.Key, Type: typ})
	}
	step := process.NewConform(declared, types)
	step.Reconcile, step.Extra = options.Get("mode").Text == "reconcile", batch.Extra(options.Get("extra").Text)
	return step, nil
}

func declaredSchema(ctx context.Context, env *Env, options document.Node) (schema.Schema, error) {
	if options.Has("columns") {
		return schemafile.FromDocument("", document.Node{}.With("columns", options.Get("columns")))
	}
	if !options.Has("schema") {
		return schema.Schema{}, nil
	}
	fs, name, err := env.Locate(ctx, options, options.Get("schema").Text)
	if err != nil {
		return schema.Schema{}, err
	}
	root, err := config.Loader{Files: fs}.Load(ctx, name)
	if err != nil {
		return schema.Schema{}, err
	}
	return schemafile.FromDocument(name, root)
}

// CheckSchemaFiles returns the mistakes in the schema files that a pipeline file
// names, so that they can be listed with its own when it cannot be built.
func (b Builder) CheckSchemaFiles(ctx context.Context, root document.Node) error {
	env := &Env{builder: b, role: overlap.Schema}
	var errs []error
	for _, options := range root.Get("processors").Items {
		if options.Get("type").Text != conformType || options.Has("columns") || options.Get("schema").Text == "" {
			continue
		}
		_, err := declaredSchema(ctx, env, options)
		if mistakes, ok := errors.AsType[*document.Error](err); ok {
			errs = append(errs, mistakes)
		}
	}
	return errors.Join(append(errs, closeAll(env.closers))...)
}
