package parquetfmt

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/weft-data/weft/batch"
)

func damaged(format string, args ...any) error {
	return fmt.Errorf("the file is damaged: "+format, args...)
}

var errEncrypted = errors.New("the file is encrypted, which is not supported")

// footer is the metadata of a file that is being read.
type footer struct {
	fileMetadata[rowGroup]
	dataEnd int64 // where the footer starts
}

func readFooter(file batch.RandomAccess) (*footer, error) {
	const trailerBytes, usualBytes = int64(lengthBytes + len(magic)), 32 << 10
	size := file.Size()
	if size == 0 {
		return nil, errors.New("the file is empty")
	}
	tail := make([]byte, min(size, usualBytes))
	if err := readAt(file, tail, size-int64(len(tail))); err != nil {
		return nil, err
	}
	switch ending := string(tail[max(len(tail)-len(magic), 0):]); {
	case ending == "PARE":
		return nil, errEncrypted
	case ending != magic || size < trailerBytes:
		return nil, errors.New("the file does not end as Parquet does: it is cut short, or --from must name another format")
	}
	length := int64(binary.LittleEndian.Uint32(tail[int64(len(tail))-trailerBytes:]))
	f := &footer{dataEnd: size - trailerBytes - length}
	if f.dataEnd < int64(len(magic)) {
		return nil, damaged("its footer is longer than the file")
	}
	if size-f.dataEnd > int64(len(tail)) {
		tail = make([]byte, size-f.dataEnd)
		if err := readAt(file, tail, f.dataEnd); err != nil {
			return nil, err
		}
	}
	if _, err := unmarshal(tail[int64(len(tail))-(size-f.dataEnd):][:length], &f.fileMetadata); err != nil {
		return nil, damaged("its footer does not decode: %v", err)
	}
	return f, f.countRows()
}

func readAt(file io.ReaderAt, dst []byte, offset int64) error {
	n, err := file.ReadAt(dst, offset)
	switch {
	case n == len(dst):
		return nil
	case errors.Is(err, io.EOF):
		return errors.New("the file was cut short while it was being read")
	}
	return err
}

// countRows checks the total, which some writers leave at zero.
func (f *footer) countRows() error {
	var rows int64
	for _, group := range f.RowGroups {
		if rows += group.NumRows; group.NumRows < 0 || rows < 0 {
			return damaged("a row group has %d rows", group.NumRows)
		}
	}
	if f.NumRows != rows && f.NumRows != 0 {
		return damaged("it has %d rows, but its row groups have %d", f.NumRows, rows)
	}
	f.NumRows = rows
	return nil
}

func (f *footer) metadata() map[string]string {
	metadata := make(map[string]string, len(f.KeyValues))
	for _, pair := range f.KeyValues {
		metadata[pair.Key] = pair.Value
	}
	return metadata
}

// checkChunk makes sure that a leaf's chunk of a row group can be looked for.
func (f *footer) checkChunk(group *rowGroup, leaf *node) error {
	if leaf.column >= len(group.Columns) {
		return damaged("a row group lacks it")
	}
	chunk := &group.Columns[leaf.column]
	switch m := &chunk.Metadata; {
	case chunk.Encryption.Valid:
		return errEncrypted
	case chunk.FilePath != "":
		return fmt.Errorf("its values are in another file, %q", chunk.FilePath)
	case m.Type != leaf.physical:
		return damaged("a chunk has another type than the schema gives")
	case m.NumValues < group.NumRows || leaf.repeat == 0 && m.NumValues != group.NumRows:
		return damaged("a chunk has %d values for %d rows", m.NumValues, group.NumRows)
	case m.start() < int64(len(magic)) || m.CompressedSize < 0 || m.CompressedSize > f.dataEnd-m.start():
		return damaged("a chunk lies outside the file")
	}
	return nil
}

// start returns the offset of a chunk's first page.
func (m *chunkMetadata) start() int64 {
	if m.DictionaryOffset > 0 {
		return min(m.DictionaryOffset, m.DataOffset)
	}
	return m.DataOffset
}

// withTrailer appends what ends a file to its encoded footer.
func withTrailer(footer []byte) []byte {
	return append(binary.LittleEndian.AppendUint32(footer, uint32(len(footer))), magic...)
}
