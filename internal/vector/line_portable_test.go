//go:build !purego && amd64

package vector_test

import (
	"testing"

	"github.com/weft-data/weft/internal/vector"
)

func TestBlocksWithoutAVX2(t *testing.T) {
	vector.WithoutAVX2(t)
	TestBlocksSpellAwkwardValuesLikeSingleRows(t)
	TestBlocksSpellEverydayValuesLikeSingleRows(t)
}
