package table_test

import (
	"testing"

	"github.com/weft-data/weft/table"
	"github.com/weft-data/weft/table/tabletest"
)

func TestBuiltInRepresentationsConform(t *testing.T) {
	for _, key := range table.NewRegistry().Keys() {
		t.Run(key, func(t *testing.T) { tabletest.TestRepresentation(t, key, tabletest.Limits{}) })
	}
}
