// Package query holds what the catalog's sources with a "query" option share.
package query

import (
	"errors"

	"github.com/weft-data/weft/document"
)

// Check refuses options that contradict a query, or need one.
func Check(options document.Node) error {
	switch hasQuery := options.Has("query"); {
	case hasQuery && (options.Has("table_name") || options.Has("schema")):
		return errors.New("a query names its own tables: leave out table_name and schema")
	case !hasQuery && options.Has("parameters"):
		return errors.New("parameters need a query")
	}
	return nil
}
