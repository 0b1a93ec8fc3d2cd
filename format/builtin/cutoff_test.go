package builtin_test

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/batch/batchtest"
	"github.com/weft-data/weft/format"
	"github.com/weft-data/weft/format/builtin"
)

// cutOff fails after its text, as a gzip stream or an HTTP body does.
type cutOff struct {
	batch.Input
	text string
}

func (c cutOff) Open(context.Context) (io.ReadCloser, error) {
	return io.NopCloser(io.MultiReader(strings.NewReader(c.text), iotest.ErrReader(io.ErrUnexpectedEOF))), nil
}

func TestACutOffInputIsNotTakenForAWholeOne(t *testing.T) {
	for name, text := range map[string]string{"csv": "a\n1\n2", "jsonl": "{\"a\":1}\n"} {
		f, err := builtin.Registry().ForReading(name, "")
		if err != nil {
			t.Fatal(err)
		}
		r, err := f.NewReader(format.ReadOptions{})
		if err != nil {
			t.Fatal(err)
		}
		if _, err := r.Read(t.Context(), cutOff{batchtest.Input("in", nil), text}, batch.Request{}); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("%s: the error is %v", name, err)
		}
	}
}
