package vector_test

import (
	"strings"
	"testing"

	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

func TestTextsCompareWithALiteralOfAnyLength(t *testing.T) {
	var texts []string
	for size := 11; size >= 0; size-- {
		texts = append(texts, "abcdefghijk"[:size]+"\x00", "abcdefghijk"[:size]+"z", "abcdefghijk"[:size])
	}
	column := vector.NewColumn(schema.String.Type(), len(texts))
	for _, text := range texts {
		column.AppendString(text)
	}
	a := column.Finish()
	defer a.Release()
	for _, verdicts := range []vector.Verdicts[uint8]{{vector.Equal: 1}, {vector.Less: 1, vector.Greater: 1}, {vector.Less: 1, vector.Equal: 2}} {
		for _, literal := range texts {
			for row, got := range verdicts.Against(schema.String.Type(), literal)(a) {
				if want := verdicts[vector.OrderOf(strings.Compare(texts[row], literal))]; got != want {
					t.Errorf("%v: %q against %q gives %d", verdicts, texts[row], literal, got)
				}
			}
		}
	}
}
