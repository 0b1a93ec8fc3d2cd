package cloud

import (
	"context"
	"errors"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/connector/bigquery"
	"github.com/weft-data/weft/document"
	"github.com/weft-data/weft/pipeline"
	"github.com/weft-data/weft/pipeline/internal/query"
)

func registerBigQuery(catalog *pipeline.Catalog) error {
	source := bigQueryDescriptor("A table or a query's result in Google BigQuery.",
		document.Option{Name: "table_name", Doc: "The table or view to read."},
		document.Option{Name: "query", Doc: "One SELECT statement, in which @name stands for a parameter."},
		document.Option{Name: "parameters", Type: document.ScalarMap, Doc: "The values that are bound to the query's @names."})
	source.OneOf, source.Check = [][]string{{"table_name", "query"}}, query.Check
	sink := bigQueryDescriptor("A table in Google BigQuery, changed by one load job or one transaction.",
		document.Option{Name: "table_name", Required: true, Doc: "The table to write. It is created if absent."})
	return errors.Join(
		catalog.Sources.Register(pipeline.Entry[batch.Source]{Descriptor: source, Build: buildBigQuerySource}),
		catalog.Sinks.Register(pipeline.Entry[batch.Sink]{Descriptor: sink, Build: buildBigQuerySink}))
}

func bigQueryDescriptor(doc string, own ...document.Option) document.Descriptor {
	return document.Descriptor{Type: "bigquery", Doc: doc, Options: append([]document.Option{
		{Name: "project", Required: true, Doc: "The ID of the project that holds the dataset and runs the jobs."},
		{Name: "dataset", Required: true, Doc: "The dataset, which must exist."},
	}, own...)}
}

func buildBigQuerySource(_ context.Context, env *pipeline.Env, options document.Node) (batch.Source, error) {
	dataset, err := openBigQuery(env, options)
	if err != nil {
		return nil, err
	}
	if !options.Has("query") {
		return dataset.Table(options.Get("table_name").Text), nil
	}
	parameters, _ := options.Get("parameters").Value().(map[string]any) // nil when there are none
	return dataset.QueryWindow(options.Get("query").Text, parameters, env.Scheme, env.Window), nil
}

func buildBigQuerySink(_ context.Context, env *pipeline.Env, options document.Node) (batch.Sink, error) {
	dataset, err := openBigQuery(env, options)
	if err != nil {
		return nil, err
	}
	return dataset.Table(options.Get("table_name").Text), nil
}

func openBigQuery(env *pipeline.Env, options document.Node) (*bigquery.Dataset, error) {
	dataset, err := bigquery.Open(options.Get("project").Text, options.Get("dataset").Text)
	if err == nil {
		env.Own(dataset)
	}
	return dataset, err
}
