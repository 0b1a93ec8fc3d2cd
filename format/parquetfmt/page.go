package parquetfmt

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math"
	"math/bits"

	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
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
	body, err := p.appendBody(scratch[:0])
	if err != nil {
		return err
	}
	if compressedBound(len(body)) > math.MaxInt32 {
		return errors.New("a row is larger than a Parquet page can be")
	}
	p.free()
	room := vector.Alloc(compressedBound(len(body)))
	defer vector.Free(room)
	compressed, err := compressPage(codec, room, body)
	if err != nil {
		return err
	}
	header, err := marshal(p.header(len(body), compressed))
	if err != nil {
		return err
	}
	p.encoded = append(append(vector.Alloc(len(header) + len(compressed))[:0], header...), compressed...)
	p.uncompressedSize = len(header) + len(body)
	return nil
}

func (p *page) header(size int, compressed []byte) *pageHeader {
	h := &pageHeader{
		UncompressedSize: int32(size),
		CompressedSize:   int32(len(compressed)),
		CRC:              thrift.New(int32(crc32.ChecksumIEEE(compressed))),
	}
	if p.isDictionary {
		h.Type = parquet.DictionaryPage
		h.Dictionary.Set(parquet.DictionaryPageHeader{NumValues: int32(p.count), Encoding: parquet.Plain})
	} else {
		h.Data.Set(dataHeader{NumValues: int32(p.entries), Encoding: p.encoding(), Definitions: parquet.RLE, Repetitions: parquet.RLE})
	}
	return h
}

func (p *page) appendBody(body []byte) ([]byte, error) {
	body, err := appendLevels(body, p.repetitions, p.leaf.repeat)
	if err != nil {
		return nil, err
	}
	if body, err = appendLevels(body, p.definitions, p.leaf.present); err != nil {
		return nil, err
	}
	switch {
	case p.indexBits > 0:
		body = append(body, byte(p.indexBits))
		runs, err := (&rle.Encoding{BitWidth: p.indexBits}).EncodeInt32(body[len(body):], vector.View[int32](p.values))
		return append(body, runs...), err
	case p.leaf.physical == parquet.Boolean:
		return append(body, vector.PackBools(p.values)...), nil
	}
	return append(body, p.values...), nil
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
