package parquetfmt

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math"
	"math/bits"

	"github.com/parquet-go/parquet-go/encoding/rle"
	parquet "github.com/parquet-go/parquet-go/format"

	"github.com/weft-data/weft/internal/vector"
)

// page is a page on its way to the file. All its buffers are pooled.
type page struct {
	leaf         *node
	isDictionary bool
	entries      int    // values, nulls and empty lists
	count        int    // values
	repetitions  []byte // a level for each entry, if the leaf has any
	definitions  []byte
	// values holds dictionary indexes as int32 if indexBits is set, and otherwise
	// the plain encoding, except that a bool takes a byte.
	values    []byte
	indexBits int
	capacity  int // that values is likely to need

	// encode replaces the levels and values by these.
	encoded          []byte // with the header
	uncompressedSize int
	extremes         extremes
}

func (p *page) size() int { return len(p.repetitions) + len(p.definitions) + len(p.values) }

// moveLevels moves the last entries, whose values are yet to come, to a new page.
func (p *page) moveLevels(entries int) *page {
	next := &page{leaf: p.leaf, capacity: p.capacity, entries: entries}
	p.entries -= entries
	for from, to := range map[*[]byte]*[]byte{&p.repetitions: &next.repetitions, &p.definitions: &next.definitions} {
		if len(*from) > 0 {
			copy(extend(to, entries), (*from)[p.entries:])
			*from = (*from)[:p.entries]
		}
	}
	return next
}

func (p *page) encoding() parquet.Encoding {
	if p.indexBits > 0 {
		return parquet.RLEDictionary
	}
	return parquet.Plain
}

func (p *page) encode(codec parquet.CompressionCodec) error {
	if p.indexBits == 0 { // otherwise the dictionary's page has the same values
		p.extremes = extremesOf(p.leaf, p.values)
	}
	// Level and index encoders write their worst case before they trim it.
	scratch := vector.Alloc(2*(len(p.repetitions)+len(p.definitions)) + len(p.values) + 256)
	defer vector.Free(scratch)
	runs, plain, err := p.body(scratch[:0])
	if err != nil {
		return err
	}
	size := len(runs) + len(plain)
	if compressedBound(size) > math.MaxInt32 {
		return errors.New("a row is larger than a Parquet page can be")
	}
	room := vector.Alloc(compressedBound(size))
	defer vector.Free(room)
	pieces, err := compressPage(codec, p.leaf.physical, room, runs, plain)
	if err != nil {
		return err
	}
	h := p.header(size, pieces)
	header, err := marshal(h)
	if err != nil {
		return err
	}
	encoded := vector.Alloc(len(header) + int(h.CompressedSize))[:0]
	encoded = append(encoded, header...)
	for _, piece := range pieces {
		encoded = append(encoded, piece...)
	}
	p.free()
	p.encoded, p.uncompressedSize = encoded, len(header)+size
	return nil
}

func (p *page) header(size int, compressed [][]byte) *pageHeader {
	h, sum := &pageHeader{UncompressedSize: int32(size)}, uint32(0)
	for _, piece := range compressed {
		h.CompressedSize += int32(len(piece))
		sum = crc32.Update(sum, crc32.IEEETable, piece)
	}
	h.CRC.Set(int32(sum))
	if p.isDictionary {
		h.Type = parquet.DictionaryPage
		h.Dictionary.Set(parquet.DictionaryPageHeader{NumValues: int32(p.count), Encoding: parquet.Plain})
	} else {
		h.Data.Set(dataHeader{NumValues: int32(p.entries), Encoding: p.encoding(), Definitions: parquet.RLE, Repetitions: parquet.RLE})
	}
	return h
}

// body returns the page in two parts: what is packed or in runs, which it builds
// in scratch, and any plain values, which stay where they are.
func (p *page) body(scratch []byte) (runs, plain []byte, err error) {
	if runs, err = appendLevels(scratch, p.repetitions, p.leaf.repeat); err != nil {
		return nil, nil, err
	}
	if runs, err = appendLevels(runs, p.definitions, p.leaf.present); err != nil {
		return nil, nil, err
	}
	switch {
	case p.indexBits > 0:
		runs = append(runs, byte(p.indexBits))
		indexes, err := (&rle.Encoding{BitWidth: p.indexBits}).EncodeInt32(runs[len(runs):], vector.View[int32](p.values))
		return append(runs, indexes...), nil, err
	case p.leaf.physical == parquet.Boolean:
		return append(runs, vector.PackBools(p.values)...), nil, nil
	}
	return runs, p.values, nil
}

// appendLevels consumes levels.
func appendLevels(body, levels []byte, highest uint8) ([]byte, error) {
	if len(levels) == 0 {
		return body, nil
	}
	body = append(body, make([]byte, lengthBytes)...)
	start := len(body)
	if highest == 1 && isScattered(levels) {
		packed := vector.PackBools(levels)
		body = append(binary.AppendUvarint(body, uint64(len(packed))<<1|1), packed...)
	} else {
		runs, err := (&rle.Encoding{BitWidth: bits.Len8(highest)}).EncodeLevels(body[start:], levels)
		if err != nil {
			return nil, err
		}
		body = append(body, runs...)
	}
	binary.LittleEndian.PutUint32(body[start-lengthBytes:], uint32(len(body)-start))
	return body, nil
}

// isScattered reports whether zeros and ones are both so common that one bitmap
// is likely to be smaller than runs. It is always faster, to write and to read.
func isScattered(levels []byte) bool {
	ones := bytes.Count(levels, []byte{1})
	return min(ones, len(levels)-ones) > len(levels)/64
}

func (p *page) free() {
	for _, buffer := range []*[]byte{&p.repetitions, &p.definitions, &p.values, &p.encoded} {
		vector.Free(*buffer)
		*buffer = nil
	}
}

func freePages(pages []*page) {
	for _, p := range pages {
		p.free()
	}
}

// slack is spare capacity after a buffer's bytes, so that kernels can load and
// store whole words without a case for the end.
const slack = 32

// extend adds n bytes of arbitrary content to a pooled buffer and returns them.
func extend(buffer *[]byte, n int) []byte {
	start := len(*buffer)
	*buffer = vector.Grow(*buffer, n+slack)[:start+n]
	return (*buffer)[start:]
}
