package parquetfmt

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"unsafe"

	parquet "github.com/parquet-go/parquet-go/format"

	"github.com/weft-data/weft/internal/vector"
)

// values holds a leaf's values without nulls, in pooled buffers with slack.
type values struct {
	count   int
	data    []byte // a bool takes a byte
	offsets []byte // where the width varies: int32, one more than count
	// lastSize is how large data was when it was last handed on.
	lastSize int
}

func (v *values) reset(leaf *node, rows int) {
	v.free()
	v.data = vector.Alloc(max(rows*min(leaf.width, uuidBytes), v.lastSize+v.lastSize/8) + slack)[:0]
	if leaf.width == 0 {
		v.offsets = vector.Alloc(4*(rows+1) + slack)[:4]
		clear(v.offsets)
	}
}

func (v *values) texts() vector.Texts {
	return vector.Texts{Offsets: vector.View[int32](v.offsets), Data: v.data}
}

func (v *values) clone() *values {
	c := &values{count: v.count}
	copy(extend(&c.data, len(v.data)), v.data)
	if v.offsets != nil {
		copy(extend(&c.offsets, len(v.offsets)), v.offsets)
	}
	return c
}

func (v *values) free() {
	vector.Free(v.data)
	vector.Free(v.offsets)
	v.count, v.data, v.offsets = 0, nil, nil
}

var errTooMuchText = errors.New("one page or a few hundred rows hold over 1 GiB, which is more than can be read")

// appendPlain adds up to n values from the plain encoding, as many as are
// there in full, and returns what follows them.
func (v *values) appendPlain(width int, plain []byte, n int) ([]byte, error) {
	if n = min(n, len(plain)/cmp.Or(width, lengthBytes)); width > 0 {
		v.count += n
		return plain[copy(extend(&v.data, n*width), plain):], nil
	}
	v.data = vector.Grow(v.data, slack)
	ends := vector.View[int32](extend(&v.offsets, 4*n))
	for len(ends) > 0 {
		var taken int
		v.data, plain, taken = copyTexts(v.data, plain, ends)
		v.count, ends = v.count+taken, ends[taken:]
		if len(ends) == 0 || !startsWithText(plain) {
			break
		}
		text, _ := cutText(plain)
		v.data = vector.Grow(v.data, len(text)+slack)
	}
	if v.offsets = v.offsets[:len(v.offsets)-4*len(ends)]; len(v.data) > math.MaxInt32 {
		return nil, errTooMuchText
	}
	return plain, nil
}

// startsWithText reports whether data holds a length and that many bytes.
func startsWithText(data []byte) bool {
	return len(data) >= lengthBytes && int64(binary.LittleEndian.Uint32(data)) <= int64(len(data)-lengthBytes)
}

// copyTexts appends byte arrays to data, and records their ends, until one is
// incomplete or has no room. Both slices have slack.
func copyTexts(data, plain []byte, ends []int32) (_, rest []byte, taken int) {
	to, from := unsafe.Pointer(unsafe.SliceData(data)), unsafe.Pointer(unsafe.SliceData(plain))
	written, read, room := len(data), 0, cap(data)-slack
	for ; taken < len(ends) && read+lengthBytes <= len(plain); taken++ {
		size := int(binary.LittleEndian.Uint32((*[lengthBytes]byte)(unsafe.Add(from, read))[:]))
		if size < 0 || size > len(plain)-read-lengthBytes || size > room-written {
			break
		}
		moveText(unsafe.Add(to, written), unsafe.Add(from, read+lengthBytes), size)
		written, read = written+size, read+lengthBytes+size
		ends[taken] = int32(written)
	}
	return data[:written], plain[read:], taken
}

// moveText copies in steps of the slack, which both sides must have.
func moveText(to, from unsafe.Pointer, size int) {
	for at := 0; ; {
		t, f := (*[2][slack / 2]byte)(unsafe.Add(to, at)), (*[2][slack / 2]byte)(unsafe.Add(from, at))
		t[0] = f[0]
		t[1] = f[1]
		if at += slack; at >= size {
			return
		}
	}
}

// appendIndexed adds the values of a dictionary at the given indexes.
func (v *values) appendIndexed(width int, dictionary *values, indexes []int32) error {
	v.count += len(indexes)
	dst, ok := extend(&v.data, width*len(indexes)), true
	switch width {
	case 0:
		return v.appendIndexedTexts(dictionary.texts(), indexes)
	case 4:
		ok = gather(vector.View[uint32](dst), vector.View[uint32](dictionary.data), indexes)
	case 8:
		ok = gather(vector.View[uint64](dst), vector.View[uint64](dictionary.data), indexes)
	default:
		for i, index := range indexes {
			if uint(index) >= uint(dictionary.count) {
				return errBadIndex
			}
			copy(dst[i*width:], dictionary.data[int(index)*width:][:width])
		}
	}
	if !ok {
		return errBadIndex
	}
	return nil
}

var errBadIndex = damaged("a page refers to a value that its dictionary lacks")

func (v *values) appendIndexedTexts(dictionary vector.Texts, indexes []int32) error {
	ends, offsets := vector.View[int32](extend(&v.offsets, 4*len(indexes)))[:len(indexes)], dictionary.Offsets
	size := int64(len(v.data))
	for i, index := range indexes {
		if int(uint32(index))+1 >= len(offsets) {
			return errBadIndex
		}
		size += int64(offsets[index+1] - offsets[index])
		ends[i] = int32(size)
	}
	if size > math.MaxInt32/2 {
		return errTooMuchText
	}
	written := len(v.data)
	extend(&v.data, int(size)-written)
	to, from := unsafe.Pointer(unsafe.SliceData(v.data)), unsafe.Pointer(unsafe.SliceData(dictionary.Data))
	for i, index := range indexes {
		moveText(unsafe.Add(to, written), unsafe.Add(from, offsets[index]), int(ends[i])-written)
		written = int(ends[i])
	}
	return nil
}

const legacyDictionary = parquet.PlainDictionary //nolint:staticcheck // files still have it

// valueDecoder reads the values of a chunk's pages.
type valueDecoder struct {
	dictionary values
	longest    int32 // of its byte arrays
	indexed    bool
	indexes    runs[int32]
	bools      runs[uint8]
	plain      []byte
	transcoded []byte // pooled
	// pending holds the int32 indexes of the latest values, which resolve looks
	// up. Until then, rows can be tested and dropped by index. It is pooled.
	pending []byte
}

func (d *valueDecoder) loadDictionary(leaf *node, p *storedPage) error {
	if p.encoding != parquet.Plain && p.encoding != legacyDictionary || leaf.physical == parquet.Boolean {
		return fmt.Errorf("a dictionary of %s in the encoding %s is not supported", leaf.physical, p.encoding)
	}
	if p.entries < 0 {
		return errShortPage
	}
	if d.dictionary.data != nil {
		return damaged("a chunk has two dictionaries")
	}
	d.dictionary.lastSize = len(p.values)
	d.dictionary.reset(leaf, 0)
	if _, err := d.dictionary.appendPlain(leaf.width, p.values, p.entries); err != nil {
		return err
	}
	if d.dictionary.count < p.entries {
		return errShortPage
	}
	for i, offsets := 1, d.dictionary.texts().Offsets; i < len(offsets); i++ {
		d.longest = max(d.longest, offsets[i]-offsets[i-1])
	}
	return nil
}

// start turns to a data page, which must outlive the reading of its values.
func (d *valueDecoder) start(leaf *node, p *storedPage) (err error) {
	d.indexed = p.encoding == parquet.RLEDictionary || p.encoding == legacyDictionary
	d.plain, d.indexes, d.bools = p.values, runs[int32]{}, levelRuns(p.values, 1)
	switch isBool := leaf.physical == parquet.Boolean; {
	case len(p.values) == 0: // nothing but nulls
	case d.indexed && p.values[0] > 32:
		return errBadIndex
	case d.indexed:
		d.indexes = indexRuns(p.values[1:], int(p.values[0]))
	case p.encoding == parquet.Plain:
		d.bools.left = 8 * len(p.values) // as one packed run
	case p.encoding == parquet.RLE && isBool:
		d.bools.data, _, err = cutRuns(p.values, parquet.RLE)
	default:
		d.transcoded = d.transcoded[:0]
		err = transcode(&d.transcoded, leaf, p)
		d.plain = d.transcoded
	}
	return err
}

// decode adds the next n values to out, or their indexes to pending.
func (d *valueDecoder) decode(leaf *node, p *storedPage, out *values, n int) (err error) {
	switch {
	case n == 0:
		return nil
	case d.indexed && d.dictionary.count == 0:
		return errBadIndex
	case d.indexed:
		return d.indexes.read(vector.View[int32](extend(&d.pending, 4*n)))
	case leaf.physical == parquet.Boolean:
		out.count += n
		return d.bools.read(extend(&out.data, n))
	}
	err = d.resolve(leaf, out)
	for want := out.count + n; err == nil; d.plain, err = p.moreValues(d.plain) {
		if d.plain, err = out.appendPlain(leaf.width, d.plain, want-out.count); err != nil || out.count == want {
			break
		}
	}
	return err
}

// resolve adds the pending values to out.
func (d *valueDecoder) resolve(leaf *node, out *values) error {
	indexes := vector.View[int32](d.pending)
	if d.pending = d.pending[:0]; len(indexes) == 0 {
		return nil
	}
	return out.appendIndexed(leaf.width, &d.dictionary, indexes)
}

func (d *valueDecoder) free() {
	d.dictionary.free()
	vector.Free(d.transcoded)
	vector.Free(d.pending)
}
