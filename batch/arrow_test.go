package batch_test

import (
	"testing"

	"github.com/weft-data/weft/table/tabletest"
)

func TestArrowConforms(t *testing.T) { tabletest.TestRepresentation(t, "arrow", tabletest.Limits{}) }
