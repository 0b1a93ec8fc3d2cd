// Package builtin assembles the formats that come with Weft.
package builtin

import (
	"slices"
	"sync"

	"github.com/weft-data/weft/format"
	"github.com/weft-data/weft/format/csvfmt"
	"github.com/weft-data/weft/format/ipcfmt"
	"github.com/weft-data/weft/format/jsonfmt"
	"github.com/weft-data/weft/format/parquetfmt"
	"github.com/weft-data/weft/format/xlsxfmt"
)

// Registry returns a new registry that holds every built-in format.
func Registry() *format.Registry {
	registry := &format.Registry{}
	for _, f := range slices.Concat([][]format.Format{
		csvfmt.Formats(),

		jsonfmt.Formats(),

		parquetfmt.Formats(),
		ipcfmt.Formats(),

		xlsxfmt.Formats(),
	}...) {
		if err := registry.Register(f); err != nil {
			panic(err) // the built-in names are distinct
		}
	}
	return registry
}

var shared = sync.OnceValue(Registry)

// Or returns a registry or, for nil, one of the built-in formats that must not be added to.
func Or(registry *format.Registry) *format.Registry {
	if registry == nil {
		return shared()
	}
	return registry
}
