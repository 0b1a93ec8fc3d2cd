package pipeline_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/config"
	"github.com/weft-data/weft/document"
	"github.com/weft-data/weft/pipeline"
	"github.com/weft-data/weft/schema"
)

// sample keeps every nth row.
type sample struct{ every int }

func (sample) Push(batch.Request) batch.Request { return batch.Request{} }

func (s sample) Bind(_ context.Context, columns schema.Schema) (batch.Step, error) {
	seen := 0
	return batch.Step{Schema: columns, Ordered: true, Apply: func(_ context.Context, rows batch.Batch) (batch.Batch, error) {
		keep := make([]bool, rows.NumRows())
		for i := range keep {
			keep[i], seen = seen%max(1, s.every) == 0, seen+1
		}
		return rows.Keep(keep), nil
	}}, nil
}

// A program adds its own processor to the catalog and uses it from YAML.
// Sources, sinks and storages are added in the same way.
func ExampleCatalog() {
	catalog := pipeline.NewCatalog()
	err := catalog.Processors.Register(pipeline.Entry[batch.Processor]{
		Type: "sample", Doc: "Keeps every nth row.",
		Options: []document.Option{
			{Name: "every", Type: document.Count, Required: true, Doc: "The distance between the rows kept."},
		},
		Build: func(_ context.Context, _ *pipeline.Env, options document.Node) (batch.Processor, error) {
			return sample{options.Get("every").Int()}, nil
		},
	})
	if err != nil {
		log.Fatal(err)
	}

	root, err := config.YAMLReader{}.Read(strings.NewReader(`
version: 1
source: {type: file, path: "-", format: csv}
processors: [{type: sample, every: 2}]
sink: {type: file, path: "-", format: jsonl}`))
	if err != nil {
		log.Fatal(err)
	}
	job, err := catalog.Validator().Validate("sample.yaml", root)
	if err != nil {
		log.Fatal(err)
	}
	ctx := context.Background()
	builder := pipeline.Builder{Catalog: catalog, Stdin: strings.NewReader("n\n1\n2\n3\n"), Stdout: os.Stdout}
	p, err := builder.Build(ctx, job)
	if err != nil {
		log.Fatal(err)
	}
	defer p.Close()
	report, err := p.Run(ctx)
	fmt.Println(report.RowsFiltered, "filtered;", err)
	// Output:
	// {"n":1}
	// {"n":3}
	// 1 filtered; <nil>
}
