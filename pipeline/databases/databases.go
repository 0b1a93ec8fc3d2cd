// Package databases adds the source and sink type "sql" to a catalog. It is apart
// from package pipeline because it links the SQLite, PostgreSQL and MySQL drivers.
package databases

import (
	"context"
	"errors"
	"fmt"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/connector/mysql"
	"github.com/weft-data/weft/connector/postgres"
	"github.com/weft-data/weft/connector/sqldb"
	"github.com/weft-data/weft/connector/sqlite"
	"github.com/weft-data/weft/document"
	"github.com/weft-data/weft/pipeline"
	"github.com/weft-data/weft/pipeline/internal/query"
)

// Register adds the type "sql" to a catalog, as the weft command has it.
func Register(catalog *pipeline.Catalog) error {
	source := sqlDescriptor("A table or a query's result in SQLite, PostgreSQL, MySQL or MariaDB.",
		document.Option{Name: "table_name", Doc: "The table or view to read. Without it or a query, the database's only table."},
		document.Option{Name: "query", Doc: "One statement that returns rows. It runs read-only, and :name stands for a parameter."},
		document.Option{Name: "parameters", Type: document.ScalarMap, Doc: "The values that are bound to the query's :names."})
	source.Check = query.Check
	sink := sqlDescriptor("A table in SQLite, PostgreSQL, MySQL or MariaDB, written in one transaction.",
		document.Option{Name: "table_name", Required: true, Doc: "The table to write. It is created if absent."})
	return errors.Join(
		catalog.Sources.Register(pipeline.Entry[batch.Source]{Descriptor: source, Build: buildSQLSource}),
		catalog.Sinks.Register(pipeline.Entry[batch.Sink]{Descriptor: sink, Build: buildSQLSink}))
}

func sqlDescriptor(doc string, own ...document.Option) document.Descriptor {
	return document.Descriptor{Type: "sql", Doc: doc, OneOf: [][]string{{"connection_url_env", "url"}}, Options: append([]document.Option{
		{Name: "connection_url_env", Type: document.Variable, Doc: "The environment variable that holds the database's URL."},
		{Name: "url", Type: document.URL, Doc: "The database's URL: sqlite:PATH, postgres://... or mysql://..."},
		{Name: "schema", Doc: "The schema that holds the table, if not the connection's default."},
	}, own...)}
}

func buildSQLSource(_ context.Context, env *pipeline.Env, options document.Node) (batch.Source, error) {
	db, err := openDatabase(env, options)
	if err != nil {
		return nil, err
	}
	if !options.Has("query") {
		return db.Table(options.Get("schema").Text, options.Get("table_name").Text), nil
	}
	parameters, _ := options.Get("parameters").Value().(map[string]any) // nil when there are none
	return db.QueryWindow(options.Get("query").Text, parameters, env.Scheme, env.Window)
}

func buildSQLSink(_ context.Context, env *pipeline.Env, options document.Node) (batch.Sink, error) {
	db, err := openDatabase(env, options)
	if err != nil {
		return nil, err
	}
	return db.Table(options.Get("schema").Text, options.Get("table_name").Text), nil
}

func openDatabase(env *pipeline.Env, options document.Node) (*sqldb.Database, error) {
	location, where := options.Get("url").Text, "url"
	if variable := options.Get("connection_url_env"); options.Has("connection_url_env") {
		location, where = env.Variable(variable), "the environment variable "+variable.Text
	}
	switch sqldb.Scheme(location) {
	case "postgres":
		return postgres.Open(location)
	case "mysql":
		return mysql.Open(location)
	case "sqlite":
		path, err := sqlite.Path(location)
		if err == nil {
			path, err = env.LocalPath(path)
		}
		return sqlite.OpenFile(path), err
	}
	return nil, fmt.Errorf("%s does not start with sqlite:, postgres:// or mysql://", where)
}
