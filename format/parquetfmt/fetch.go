package parquetfmt

import (
	"io"
	"sync"

	"github.com/weft-data/weft/internal/vector"
)

// Reads are few and large, as object stores want them.
const (
	// The columns of a row group share fetchBytes, within these limits for each.
	fetchBytes    = 16 << 20
	minFetchBytes = 64 << 10
	maxFetchBytes = 4 << 20
	// Neighbouring chunks up to minFetchBytes are read together, across such gaps.
	maxGapBytes = 16 << 10
	// Early parquet-mr left the dictionary's header out of a chunk's size.
	legacyExcessBytes = 100
)

// span is a range of the file that several small chunks share.
type span struct {
	start, end int64
	once       sync.Once
	data       []byte
	err        error
}

// chunkBytes reads the bytes of one column chunk in order.
type chunkBytes struct {
	file      io.ReaderAt
	next, end int64 // what is not yet fetched
	fetch     int
	shared    *span
	buffer    []byte // pooled
	rest      []byte // fetched but not consumed
}

// leafReaders returns a reader for each leaf, for use until freeReaders.
func (s *source) leafReaders(group *rowGroup, leaves []*node) []*leafReader {
	readers := make([]*leafReader, len(leaves))
	fetch := min(max(fetchBytes/max(len(leaves), 1), minFetchBytes), maxFetchBytes)
	var shared *span
	for i, leaf := range leaves {
		m := &group.Columns[leaf.column].Metadata
		c := chunkBytes{file: s.file, next: m.start(), fetch: fetch}
		c.end = min(c.next+m.CompressedSize+legacyExcessBytes, s.footer.dataEnd)
		if m.CompressedSize <= minFetchBytes {
			if shared == nil || c.next < shared.start || c.next > shared.end+maxGapBytes || c.end-shared.start > maxFetchBytes {
				shared = &span{start: c.next}
			}
			c.shared, shared.end = shared, max(shared.end, c.end)
		}
		readers[i] = &leafReader{leaf: leaf, groupRows: group.NumRows, pages: pageReader{bytes: c, chunk: m, unread: m.NumValues}}
	}
	return readers
}

func freeReaders(readers []*leafReader) {
	for _, r := range readers {
		r.free()
		if shared := r.pages.bytes.shared; shared != nil {
			vector.Free(shared.data)
			shared.data = nil
		}
	}
}

// left returns how many bytes are not yet consumed.
func (c *chunkBytes) left() int64 { return int64(len(c.rest)) + c.end - c.next }

// position returns where in the file the next byte is.
func (c *chunkBytes) position() int64 { return c.next - int64(len(c.rest)) }

// peek returns at least the next n bytes, or all that are left.
func (c *chunkBytes) peek(n int) ([]byte, error) {
	if len(c.rest) >= n || c.next == c.end {
		return c.rest, nil
	}
	if c.shared != nil {
		return c.peekShared()
	}
	fetched := vector.Alloc(int(min(int64(max(n, c.fetch)), c.left())))
	fresh := fetched[copy(fetched, c.rest):]
	vector.Free(c.buffer)
	c.buffer, c.rest = fetched, fetched
	err := readAt(c.file, fresh, c.next)
	c.next += int64(len(fresh))
	return c.rest, err
}

func (c *chunkBytes) peekShared() ([]byte, error) {
	s := c.shared
	s.once.Do(func() {
		s.data = vector.Alloc(int(s.end - s.start))
		s.err = readAt(c.file, s.data, s.start)
	})
	c.rest, c.next = s.data[c.next-s.start:c.end-s.start], c.end
	return c.rest, s.err
}

func (c *chunkBytes) free() {
	vector.Free(c.buffer)
	c.buffer, c.rest = nil, nil
}
