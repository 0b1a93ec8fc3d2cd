package parquetfmt

import (
	"fmt"
	"hash/crc32"

	parquet "github.com/parquet-go/parquet-go/format"

	"github.com/weft-data/weft/internal/vector"
)

// storedPage is a decompressed page. Its parts point into buffer, which is
// pooled and has slack.
type storedPage struct {
	isDictionary bool
	entries      int
	encoding     parquet.Encoding
	repetitions  []byte
	definitions  []byte
	values       []byte
	buffer       []byte

	// A page that comes in fragments has only some values in buffer, and its levels apart.
	fragments fragments
	levels    []byte // pooled
}

// pageReader reads the pages of one column chunk.
type pageReader struct {
	bytes  chunkBytes
	chunk  *chunkMetadata
	unread int64 // entries in the pages to come
}

// next reads a dictionary or data page into p, reusing its buffer.
func (r *pageReader) next(leaf *node, p *storedPage) error {
	for {
		h, err := r.nextHeader()
		if err != nil {
			return err
		}
		*p = storedPage{buffer: p.buffer[:0], levels: p.levels[:0]}
		if comesInFragments(leaf, h, r.chunk.Codec) {
			return r.count(p, p.openFragments(leaf, h, &r.bytes))
		}
		body, err := r.nextBody(h)
		if err != nil {
			return err
		}
		switch {
		case h.Type == parquet.IndexPage:
			continue
		case h.Type == parquet.DictionaryPage && h.Dictionary.Valid:
			p.isDictionary, p.entries, p.encoding = true, int(h.Dictionary.V.NumValues), h.Dictionary.V.Encoding
			p.values = extend(&p.buffer, int(h.UncompressedSize))
			return decompress(r.chunk.Codec, p.values, body)
		case h.Type == parquet.DataPage && h.Data.Valid:
			err = p.unpackV1(leaf, h, r.chunk.Codec, body)
		case h.Type == parquet.DataPageV2 && h.DataV2.Valid:
			err = p.unpackV2(h, r.chunk.Codec, body)
		default:
			err = damaged("a page is of no known kind")
		}
		if err = r.count(p, err); r.unread == 0 {
			r.bytes.free()
		}
		return err
	}
}

// count takes off the entries of a data page, unless opening it failed.
func (r *pageReader) count(p *storedPage, err error) error {
	if r.unread -= int64(p.entries); err == nil && (p.entries < 0 || r.unread < 0) {
		return damaged("its pages have more values than its footer says")
	}
	return err
}

// nextBody returns bytes that last until the next call.
func (r *pageReader) nextBody(h *pageHeader) ([]byte, error) {
	body, err := r.bytes.peek(int(h.CompressedSize))
	if err != nil {
		return nil, err
	}
	body, r.bytes.rest = body[:h.CompressedSize], body[h.CompressedSize:]
	if h.CRC.Valid && crc32.ChecksumIEEE(body) != uint32(h.CRC.V) {
		return nil, damaged("a page does not match its checksum")
	}
	return body, nil
}

func (r *pageReader) checkSizes(h *pageHeader) error {
	// A size that would make a large allocation must have the footer's word too.
	const harmlessBytes = 16 << 20
	if h.CompressedSize < 0 || int64(h.CompressedSize) > r.bytes.left() ||
		h.UncompressedSize < 0 || int64(h.UncompressedSize) > max(r.chunk.UncompressedSize, harmlessBytes) {
		return damaged("a page is larger than its chunk")
	}
	return nil
}

func (r *pageReader) nextHeader() (*pageHeader, error) {
	const maxHeaderBytes = 16 << 20 // statistics can make one long
	for want := 64; ; {
		data, err := r.bytes.peek(want)
		if err != nil {
			return nil, err
		}
		var h pageHeader
		size, err := unmarshal(data, &h)
		if err == nil {
			r.bytes.rest = data[size:]
			return &h, r.checkSizes(&h)
		}
		if want = 2 * len(data); int64(len(data)) == r.bytes.left() || len(data) > maxHeaderBytes {
			return nil, damaged("a page's header does not decode: %v", err)
		}
	}
}

func (p *storedPage) unpackV1(leaf *node, h *pageHeader, codec parquet.CompressionCodec, body []byte) (err error) {
	p.entries, p.encoding = int(h.Data.V.NumValues), h.Data.V.Encoding
	p.values = extend(&p.buffer, int(h.UncompressedSize))
	if err := decompress(codec, p.values, body); err != nil {
		return err
	}
	p.values, err = p.cutLevels(leaf, h, p.values)
	return err
}

// cutLevels splits the levels off the data of a version 1 page.
func (p *storedPage) cutLevels(leaf *node, h *pageHeader, data []byte) (rest []byte, err error) {
	if leaf.repeat > 0 {
		if p.repetitions, data, err = cutRuns(data, h.Data.V.Repetitions); err != nil {
			return nil, err
		}
	}
	if leaf.present > 0 {
		p.definitions, data, err = cutRuns(data, h.Data.V.Definitions)
	}
	return data, err
}

// cutRuns splits off runs that follow their length.
func cutRuns(data []byte, encoding parquet.Encoding) (runs, rest []byte, err error) {
	if encoding != parquet.RLE {
		return nil, nil, fmt.Errorf("levels in the encoding %s are not supported", encoding)
	}
	if !startsWithText(data) {
		return nil, nil, errShortPage
	}
	runs, rest = cutText(data)
	return runs, rest, nil
}

var errShortPage = damaged("a page ends before its values do")

// unpackV2 reads a page whose levels are never compressed.
func (p *storedPage) unpackV2(h *pageHeader, codec parquet.CompressionCodec, body []byte) error {
	v2 := &h.DataV2.V
	p.entries, p.encoding = int(v2.NumValues), v2.Encoding
	repetitions, definitions := int64(v2.RepetitionLevelsByteLength), int64(v2.DefinitionLevelsByteLength)
	levels := repetitions + definitions
	if min(repetitions, definitions) < 0 || levels > int64(min(h.CompressedSize, h.UncompressedSize)) {
		return errShortPage
	}
	data := extend(&p.buffer, int(h.UncompressedSize))
	copy(data, body[:levels])
	p.repetitions, p.definitions, p.values = data[:repetitions], data[repetitions:levels], data[levels:]
	if v2.IsCompressed.Valid && !v2.IsCompressed.V {
		codec = parquet.Uncompressed
	}
	return decompress(codec, p.values, body[levels:])
}

func (p *storedPage) free() {
	vector.Free(p.buffer)
	vector.Free(p.levels)
	*p = storedPage{}
}
