// Package cli is the weft command. It is the only importer of every connector.
package cli

import (
	"github.com/weft-data/weft/pipeline"
)

// newCatalog returns everything that the command line and its pipelines can name.
func newCatalog() *pipeline.Catalog {
	catalog := pipeline.NewCatalog()
	for _, register := range []func(*pipeline.Catalog) error{
		registerSQL,

		registerObjectStores,

		registerBigQuery,
	} {
		if err := register(catalog); err != nil {
			panic(err) // the built-in types are distinct
		}
	}
	return catalog
}
