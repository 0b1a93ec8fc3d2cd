package parquetfmt

import (
	"slices"

	parquet "github.com/parquet-go/parquet-go/format"

	"github.com/weft-data/weft/internal/vector"
)

// chunk holds one column's encoded pages until their row group is complete.
type chunk struct {
	dictionary []byte
	pages      [][]byte
	metadata   chunkMetadata
	extremes   extremes
	nulls      int64
}

// add takes over an encoded page's bytes.
func (c *chunk) add(p *page) {
	m := &c.metadata
	m.CompressedSize += int64(len(p.encoded))
	m.UncompressedSize += int64(p.uncompressedSize)
	if !slices.Contains(m.Encodings, p.encoding()) {
		m.Encodings = append(m.Encodings, p.encoding())
	}
	c.extremes.merge(p.leaf, p.extremes)
	if p.isDictionary {
		c.dictionary = p.encoded
	} else {
		c.pages = append(c.pages, p.encoded)
		m.NumValues += int64(p.entries)
		c.nulls += int64(p.entries - p.count)
	}
	p.encoded = nil
}

// flush hands the chunk to the output, and empties it.
func (c *chunk) flush(out *output, leaf *node, codec parquet.CompressionCodec) chunkMetadata {
	defer func() { *c = chunk{} }()
	offset := out.size
	out.add(c.dictionary)
	for _, encoded := range c.pages {
		out.add(encoded)
	}
	m := c.metadata
	m.Type, m.Path, m.Codec = leaf.physical, leaf.path, codec
	m.Encodings = append(m.Encodings, parquet.RLE) // of the levels
	m.DataOffset = offset + int64(len(c.dictionary))
	if c.dictionary != nil {
		m.DictionaryOffset = offset
	}
	m.Statistics = c.extremes.statistics(leaf)
	m.Statistics.Nulls.Set(c.nulls)
	return m
}

func (c *chunk) free() {
	vector.Free(c.dictionary)
	for _, encoded := range c.pages {
		vector.Free(encoded)
	}
	*c = chunk{}
}
