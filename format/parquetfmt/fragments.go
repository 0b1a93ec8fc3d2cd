package parquetfmt

import (
	"encoding/binary"

	parquet "github.com/parquet-go/parquet-go/format"
)

const (
	// Snappy's usual encoders compress every fragmentBytes without regard to the rest.
	fragmentBytes      = 64 << 10
	mostPackedFragment = fragmentBytes + fragmentBytes/6 + 32
	// fragmentFetchBytes keeps reads few when many columns share the allowance.
	fragmentFetchBytes = 192 << 10
)

// fragments decompresses a large Snappy page as its values are needed. Some
// writers make each chunk one page, and a wide table's would not fit in memory.
type fragments struct {
	from       *chunkBytes
	start, end int64 // of the compressed page in the file
	size, done int   // decompressed
}

// comesInFragments leaves out the pages that must be seen whole: to verify their
// checksum, or to decode their values.
func comesInFragments(leaf *node, h *pageHeader, codec parquet.CompressionCodec) bool {
	return codec == parquet.Snappy && h.UncompressedSize > 2*fragmentBytes && !h.CRC.Valid &&
		h.Type == parquet.DataPage && h.Data.Valid && h.Data.V.NumValues > 0 &&
		h.Data.V.Encoding == parquet.Plain && leaf.physical != parquet.Boolean
}

func (f *fragments) open(from *chunkBytes, h *pageHeader) error {
	start := from.position()
	*f = fragments{from: from, start: start, end: start + int64(h.CompressedSize), size: int(h.UncompressedSize)}
	from.fetch = max(from.fetch, fragmentFetchBytes)
	packed, err := f.peek()
	if err != nil {
		return err
	}
	size, header := binary.Uvarint(packed)
	if size != uint64(f.size) {
		return errPageSize
	}
	from.rest = from.rest[header:]
	return nil
}

func (f *fragments) peek() ([]byte, error) {
	left := int(f.end - f.from.position())
	packed, err := f.from.peek(min(left, mostPackedFragment))
	return packed[:min(left, len(packed))], err
}

// appendNext adds more of the page to a pooled buffer.
func (f *fragments) appendNext(buffer *[]byte) error {
	if f.done == f.size {
		return errShortPage
	}
	packed, err := f.peek()
	if err != nil {
		return err
	}
	n := min(f.size-f.done, fragmentBytes)
	read, ok := snappyElements(extend(buffer, n), packed)
	if isLast := f.done+n == f.size; !ok || isLast && f.from.position()+int64(read) != f.end {
		*buffer = (*buffer)[:len(*buffer)-n]
		return f.appendRest(buffer)
	}
	f.from.rest, f.done = f.from.rest[read:], f.done+n
	return nil
}

// appendRest starts again on a page whose fragments depend on each other, or are damaged.
func (f *fragments) appendRest(buffer *[]byte) error {
	f.from.rest, f.from.next = nil, f.start
	packed, err := f.from.peek(int(f.end - f.start))
	if err != nil {
		return err
	}
	kept := len(*buffer)
	whole := extend(buffer, f.size)
	if err := decompress(parquet.Snappy, whole, packed[:f.end-f.start]); err != nil {
		return err
	}
	*buffer, f.done = (*buffer)[:kept+copy(whole, whole[f.done:])], f.size
	// The buffer that held the whole page is too large to keep.
	f.from.free()
	f.from.next = f.end
	return nil
}

// takeLevels moves runs that follow their length from the page's start to its levels.
func (p *storedPage) takeLevels() error {
	for !startsWithText(p.buffer) {
		if err := p.fragments.appendNext(&p.buffer); err != nil {
			return err
		}
	}
	_, rest := cutText(p.buffer)
	copy(extend(&p.levels, len(p.buffer)-len(rest)), p.buffer)
	p.buffer = p.buffer[:copy(p.buffer, rest)]
	return nil
}

func (p *storedPage) openFragments(leaf *node, h *pageHeader, from *chunkBytes) error {
	p.entries, p.encoding = int(h.Data.V.NumValues), h.Data.V.Encoding
	if err := p.fragments.open(from, h); err != nil {
		return err
	}
	for range min(leaf.repeat, 1) + min(leaf.present, 1) {
		if err := p.takeLevels(); err != nil {
			return err
		}
	}
	p.values = p.buffer
	_, err := p.cutLevels(leaf, h, p.levels)
	return err
}

// moreValues returns what is left of the page's values, and some that follow.
func (p *storedPage) moreValues(left []byte) ([]byte, error) {
	p.buffer = p.buffer[:copy(p.buffer, left)]
	err := p.fragments.appendNext(&p.buffer)
	return p.buffer, err
}

// finish checks, and passes over, whatever follows the page's last value.
func (p *storedPage) finish() (err error) {
	for err == nil && p.fragments.done < p.fragments.size {
		_, err = p.moreValues(nil)
	}
	return err
}
