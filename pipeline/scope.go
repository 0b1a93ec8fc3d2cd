package pipeline

import (
	"errors"
	"slices"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/document"
)

// withScope adds the options that say how a sink treats the rows it already has.
func withScope(sink document.Descriptor) document.Descriptor {
	sink.Options = append(slices.Clip(sink.Options),
		document.Option{Name: "mode", Choices: []string{"append", "replace", "upsert"}, Doc: "What becomes of the rows that are there."},
		document.Option{Name: "key", List: true, Doc: "The columns that identify a row."},
		document.Option{Name: "extra", Choices: []string{"drop", "keep"}, Doc: "What becomes of columns that the destination lacks."},
		document.Option{Name: "widen", Type: document.Bool, Doc: "Change stored types where no value is lost."},
		document.Option{Name: "allow_empty", Type: document.Bool, Doc: "Let rows be replaced by none."},
	)
	own := sink.Check
	sink.Check = func(options document.Node) (err error) {
		if own != nil {
			err = own(options)
		}
		if scope := scopeOf(options); scope.Mode == batch.Upsert && scope.Keys == nil {
			err = errors.Join(err, document.At("key", errors.New("an upsert needs the columns that identify a row")))
		}
		return err
	}
	return sink
}

func scopeOf(options document.Node) batch.Scope {
	return batch.Scope{
		Mode:       batch.Mode(options.Get("mode").Text),
		Keys:       options.Get("key").Texts(),
		Extra:      batch.Extra(options.Get("extra").Text),
		Widen:      options.Get("widen").Bool(),
		AllowEmpty: options.Get("allow_empty").Bool(),
	}
}
