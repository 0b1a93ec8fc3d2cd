//go:build nocloud

package cli

import "github.com/weft-data/weft/pipeline"

func registerCloud(*pipeline.Catalog) error { return nil }
