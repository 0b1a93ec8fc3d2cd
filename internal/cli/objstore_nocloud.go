//go:build nocloud

package cli

import "github.com/weft-data/weft/pipeline"

func registerObjectStores(*pipeline.Catalog) error { return nil }
