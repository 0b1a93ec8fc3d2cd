package files

import (
	"context"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/storage"
)

// NewListedSource is like [NewSource] for one or more regular files that the
// caller has found already. It needs no closing.
func NewListedSource(options SourceOptions, fs storage.FileSystem, found ...storage.Info) (*Source, error) {
	s := &Source{options: options, readers: map[string]batch.Reader{}}
	inputs := make([]*input, len(found))
	for i, info := range found {
		inputs[i] = &input{Info: info, from: At(fs, info.Name)}
	}
	if err := s.adopt(inputs); err != nil {
		return nil, err
	}
	return s, nil
}

// Summarize returns what the source's first file says of itself, or false if
// its format has no place for that.
func (s *Source) Summarize(ctx context.Context) (batch.Summary, bool, error) {
	if err := s.list(ctx); err != nil {
		return batch.Summary{}, false, err
	}
	summarizer, ok := s.inputs[0].reader.(batch.Summarizer)
	if !ok {
		return batch.Summary{}, false, nil
	}
	summary, err := summarizer.Summarize(ctx, s.inputs[0])
	return summary, true, err
}
