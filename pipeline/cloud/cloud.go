// Package cloud adds object stores and BigQuery to a catalog. It is apart from
// package pipeline because it links the cloud SDKs.
package cloud

import (
	"errors"

	"github.com/weft-data/weft/pipeline"
)

// Register adds the storages "s3", "gs" and "azblob", and the source and sink "bigquery".
func Register(catalog *pipeline.Catalog) error {
	return errors.Join(registerObjectStores(catalog), registerBigQuery(catalog))
}
