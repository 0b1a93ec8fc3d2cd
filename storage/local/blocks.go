package local

import (
	"io"
	"slices"
)

// blockBytes is the unit of writing. Linux gives a write pages as large as its size
// and place allow, and small pages take twice as long to fill and to write back.
const blockBytes = 256 << 10

// blocks passes bytes on in whole blocks, where a bufio.Writer would lose their alignment.
type blocks struct {
	begun []byte
	err   error // kept, since the bytes that follow would be out of place
}

func (b *blocks) write(to io.Writer, p []byte) error {
	for len(p) > 0 && b.err == nil {
		n := min(len(p), blockBytes-len(b.begun))
		if n == blockBytes {
			_, b.err = to.Write(p[:n])
		} else if b.add(p[:n]); len(b.begun) == blockBytes {
			b.err = b.flush(to)
		}
		p = p[n:]
	}
	return b.err
}

// add takes a block's memory only once the file has shown that it is not tiny.
func (b *blocks) add(p []byte) {
	if len(b.begun)+len(p) > blockBytes/8 {
		b.begun = slices.Grow(b.begun, blockBytes-len(b.begun))
	}
	b.begun = append(b.begun, p...)
}

func (b *blocks) flush(to io.Writer) error {
	if len(b.begun) > 0 && b.err == nil {
		_, b.err = to.Write(b.begun)
	}
	b.begun = b.begun[:0]
	return b.err
}
