package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/weft-data/weft/connector/sqldb"
	"github.com/weft-data/weft/document"
	"github.com/weft-data/weft/format"
	"github.com/weft-data/weft/pipeline"
)

// end turns a location into a source or sink. A path is of the type "dataset"
// if isDataset says so.
func (t *translator) end(side, location string, isDataset func(path string) bool) (*section, error) {
	known := map[string][]document.Descriptor{"source": t.validator.Sources, "sink": t.validator.Sinks}[side]
	variable, indirect := strings.CutPrefix(location, "env:")
	if indirect {
		if location = os.Getenv(variable); location == "" || sqldb.Scheme(location) != "" {
			return t.component(side, "sql", known).set("connection_url_env", variable), nil
		}
		if !strings.Contains(location, "://") {
			return nil, exitWith(exitConfig, fmt.Errorf("the environment variable %s holds no URL", variable))
		}
	}
	if place, ok := strings.CutPrefix(location, "bigquery://"); ok {
		project, dataset, _ := strings.Cut(strings.TrimSuffix(place, "/"), "/")
		if project == "" || dataset == "" || strings.Contains(dataset, "/") {
			return nil, usageError("%s is not bigquery://PROJECT/DATASET", location)
		}
		return t.component(side, "bigquery", known).set("project", project).set("dataset", dataset), nil
	}
	switch {
	case sqldb.Scheme(location) != "":
		return t.component(side, "sql", known).set("url", location), nil
	case strings.Contains(location, "://") && !t.isStorageURL(location):
		scheme, _, _ := strings.Cut(location, "://") // the rest may hold a password
		return nil, usageError("cannot reach %s:// locations: weft help copy lists the kinds that it can", scheme)
	case location != pipeline.StandardStream && location != "" && isDataset(location):
		return t.component(side, "dataset", known).set("path", location), nil
	}
	if advice := t.otherKind(side, location); advice != "" {
		return nil, usageError("%s: %s", location, advice)
	}
	return t.component(side, "file", known).set("path", location), nil
}

// otherKind says what to do about a file whose extension is well known, but is no format's.
func (t *translator) otherKind(side, path string) string {
	if t.flags.has(map[string]string{"source": "from", "sink": "to"}[side]) {
		return ""
	}
	switch extension, _ := format.Extension(path); extension {
	case "db", "sqlite", "sqlite3":
		return "an SQLite database is written sqlite:" + path
	case "xls", "xlsb", "ods":
		return "of the spreadsheet formats, Weft has only .xlsx"
	}
	return ""
}

func (t *translator) isStorageURL(location string) bool {
	scheme, _, _ := strings.Cut(location, "://")
	_, known := t.builder.Catalog.Storages.Lookup(strings.ToLower(scheme))
	return known
}

func (s *section) set(key, text string) *section {
	s.Node = s.With(key, document.Of(text))
	return s
}

// isDirectory leaves a path that cannot be looked at to the run, which says why.
func (t *translator) isDirectory(ctx context.Context, path string) bool {
	if strings.HasSuffix(path, "/") {
		return true
	}
	if extension, _ := format.Extension(path); extension != "" && strings.Contains(path, "://") {
		return false // not worth a request
	}
	info, err := t.builder.Stat(ctx, path)
	return err == nil && info.Dir
}

// isAbsentDataset spots a mistyped directory, for which asking for a format would mislead.
func (t *translator) isAbsentDataset(ctx context.Context, source *section) bool {
	path := source.Get("path").Text
	if source.Get("type").Text != "file" || path == "" || path == pipeline.StandardStream || strings.ContainsAny(filepath.Base(path), ".*?[{") || t.flags.has("from") {
		return false
	}
	_, err := t.builder.Stat(ctx, path)
	return errors.Is(err, fs.ErrNotExist)
}

func (t *translator) source(ctx context.Context, locations []string) (*section, error) {
	var s *section
	var paths []string
	for _, location := range locations {
		var err error
		if s, err = t.end("source", location, func(path string) bool { return t.isDirectory(ctx, path) }); err != nil {
			return nil, err
		}
		if len(locations) > 1 && s.Get("type").Text != "file" {
			return nil, usageError("only files can be unioned, and %s is a database or a dataset", location)
		}
		if t.isAbsentDataset(ctx, s) {
			return nil, exitWith(exitFailed, fmt.Errorf("%s does not exist", location))
		}
		paths = append(paths, s.Get("path").Text)
	}
	if len(paths) > 1 {
		s.Node = s.With("path", document.Of(paths))
	}
	s.move("from:format", "null:nulls", "query")
	for _, f := range t.readingFlags().flags {
		s.move(f.name)
	}
	if !t.flags.has("query") {
		s.moveTable("table")
	}
	return s, nil
}

func (t *translator) sink(ctx context.Context, location string) (*section, error) {
	extension, _ := format.Extension(location)
	_, noFormat := t.builder.Catalog.Formats.ForWriting("", location)
	s, err := t.end("sink", location, func(path string) bool {
		return t.isDirectory(ctx, path) || noFormat != nil && !strings.HasPrefix(path, "/dev/") &&
			(t.flags.has("partition") || t.flags.has("window") && extension == "" && !t.flags.has("to"))
	})
	if err != nil {
		return nil, err
	}
	if s.Get("type").Text == "file" && t.flags.has("partition") && !t.flags.has("window") {
		return nil, usageError("--partition needs a directory or a database, and %s is one file: end a dataset's name with /, or give --window to copy some partitions' rows", location)
	}
	if mode := t.flags.get("mode").String(); s.Get("type").Text == "file" && (mode == "append" || mode == "upsert") {
		return nil, usageError("--mode %s needs a dataset or a database: a file is always written whole", mode)
	}
	s.move("to:format", "compression", "to-delimiter:delimiter", "to-sheet:sheet", "mode", "extra", "widen", "allow-empty")
	s.moveNames("key", "key")
	if t.flags.has("to-table") {
		s.moveTable("to-table")
	} else {
		s.moveTable("table")
	}
	if s.takes("table_name") && !s.Has("table_name") {
		return nil, usageError("name the table to write with --table or --to-table")
	}
	return s, nil
}

func (s *section) moveTable(flag string) {
	if !s.flags.has(flag) || !s.takes("table_name") {
		return
	}
	table := s.flags.take(flag)[0]
	if schema, name := sqldb.SplitName(table); s.takes("schema") {
		if table = name; schema != "" {
			s.put(flag, "schema", document.Of(schema))
		}
	}
	s.put(flag, "table_name", document.Of(table))
}
