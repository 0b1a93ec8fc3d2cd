// Package cli is the weft command. It is the only importer of every connector.
package cli

import (
	"errors"

	"github.com/weft-data/weft/pipeline"
	"github.com/weft-data/weft/pipeline/databases"
)

// newCatalog returns everything that the command line and its pipelines can name.
func newCatalog() *pipeline.Catalog {
	catalog := pipeline.NewCatalog()
	if err := errors.Join(databases.Register(catalog), registerCloud(catalog)); err != nil {
		panic(err) // the built-in types are distinct
	}
	return catalog
}
