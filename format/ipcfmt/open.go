package ipcfmt

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"

	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/arrowmeta"
)

// open tells the layout by the first bytes.
func open(ctx context.Context, in batch.Input, memory *allocator) (layout, error) {
	raw, err := in.Open(ctx)
	if err != nil {
		return nil, err
	}
	buffered := bufio.NewReader(raw)
	start, err := buffered.Peek(len(ipc.Magic))
	switch {
	case err != nil && !errors.Is(err, io.EOF):
	case len(start) == 0:
		err = blame(in, errors.New("the file is empty"))
	case bytes.HasPrefix(start, []byte("FEA1")):
		err = blame(in, errors.New("this is Feather version 1, which is not supported; save it as version 2"))
	case bytes.Equal(start, ipc.Magic):
		if err := raw.Close(); err != nil {
			return nil, err
		}
		return openFile(ctx, in, memory)
	default:
		var s *stream
		if s, err = openStream(buffered, raw, memory); err == nil {
			return s, nil
		}
		if len(start) < 4 || binary.LittleEndian.Uint32(start) != arrowmeta.Continuation {
			err = errors.New("the file does not start as Arrow does; --from names another format")
		}
		err = blame(in, err)
	}
	return nil, errors.Join(err, raw.Close())
}
