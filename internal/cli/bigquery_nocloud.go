//go:build nocloud

package cli

import "github.com/weft-data/weft/pipeline"

func registerBigQuery(*pipeline.Catalog) error { return nil }
