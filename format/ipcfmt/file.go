package ipcfmt

import (
	"context"
	"encoding/binary"
	"errors"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/arrowmeta"
	"github.com/weft-data/weft/internal/parallel"
)

// file is the layout whose footer lists the record batches.
type file struct {
	bytes   batch.RandomAccess
	readErr error // the last failure to read, which is no sign of damage
	memory  *allocator
	reader  *ipc.FileReader
	records []arrowmeta.Block
	read    int
}

func openFile(ctx context.Context, in batch.Input, memory *allocator) (layout, error) {
	bytes, err := in.OpenAt(ctx)
	if err != nil {
		return nil, err
	}
	f := &file{bytes: bytes, memory: memory}
	if err := f.readFooter(); err != nil {
		return nil, errors.Join(blame(in, f.explain(err)), bytes.Close())
	}
	return f, nil
}

func (f *file) ReadAt(p []byte, offset int64) (int, error) {
	n, err := f.bytes.ReadAt(p, offset)
	if n == len(p) {
		return n, nil
	}
	if !errors.Is(err, io.EOF) {
		f.readErr = err
	}
	return n, err
}

func (f *file) explain(err error) error {
	if err == nil || f.readErr != nil {
		return f.readErr
	}
	return damaged(err)
}

func (f *file) section(offset, length int64) ([]byte, error) {
	if offset < 0 || length < 0 || length > f.bytes.Size()-offset {
		return nil, errors.New("its metadata lies outside it")
	}
	data := make([]byte, length)
	_, err := f.ReadAt(data, offset)
	return data, err
}

func (f *file) readFooter() error {
	size, trailerBytes := f.bytes.Size(), int64(4+len(ipc.Magic))
	trailer, err := f.section(size-trailerBytes, trailerBytes)
	if err != nil || string(trailer[4:]) != string(ipc.Magic) {
		return errors.New("it is cut short")
	}
	length := int64(binary.LittleEndian.Uint32(trailer))
	footer, err := f.section(size-trailerBytes-length, length)
	if err != nil {
		return err
	}
	dictionaries, records, err := arrowmeta.CheckFooter(footer)
	if err != nil {
		return err
	}
	if _, err := f.check(dictionaries); err != nil {
		return err
	}
	if f.hasUnlistedRows(records) {
		return errors.New("its footer leaves out record batches")
	}
	f.memory.allow(size)
	f.records = records
	f.reader, err = parallel.Guard(func() (*ipc.FileReader, error) {
		return ipc.NewFileReader(io.NewSectionReader(f, 0, size), ipc.WithAllocator(f.memory), ipc.WithBodySizeLimit(size))
	})
	if err == nil {
		f.memory.adapt(f.reader.Schema())
	}
	return err
}

// hasUnlistedRows follows the messages from the last listed record batch for as
// long as they are well formed.
func (f *file) hasUnlistedRows(records []arrowmeta.Block) bool {
	const prefixBytes = 8 // of the file, and of each message
	listed := int64(0)
	for _, block := range records {
		listed = max(listed, block.Offset)
	}
	for offset := max(listed, prefixBytes); ; {
		prefix, err := f.section(offset, prefixBytes)
		if err != nil || binary.LittleEndian.Uint32(prefix) != arrowmeta.Continuation {
			return false
		}
		length := int64(binary.LittleEndian.Uint32(prefix[4:]))
		metadata, _ := f.section(offset+prefixBytes, length) // a failure is malformed too
		message, err := arrowmeta.CheckMessage(metadata)
		if err != nil || offset > listed && message.Rows > 0 {
			return err == nil
		}
		offset += prefixBytes + length + min(message.BodyBytes, f.bytes.Size())
	}
}

// check checks the metadata of some blocks and counts their rows.
func (f *file) check(blocks []arrowmeta.Block) (rows int64, err error) {
	for _, block := range blocks {
		framed, err := f.section(block.Offset, block.MetadataBytes)
		if err != nil {
			return 0, err
		}
		message, err := arrowmeta.CheckMessage(arrowmeta.Unframe(framed))
		if err != nil {
			return 0, err
		}
		rows += message.Rows
	}
	return rows, nil
}

func (f *file) schema() *arrow.Schema { return f.reader.Schema() }

func (f *file) next() (arrow.RecordBatch, error) {
	if f.read == len(f.records) {
		return nil, io.EOF
	}
	if _, err := f.check(f.records[f.read:][:1]); err != nil {
		return nil, f.explain(err)
	}
	record, err := parallel.Guard(func() (arrow.RecordBatch, error) { return f.reader.RecordBatch(f.read) })
	f.read++
	return record, f.explain(err)
}

func (f *file) count() (int64, error) {
	rows, err := f.check(f.records)
	return rows, f.explain(err)
}

func (f *file) close() error { return errors.Join(f.reader.Close(), f.bytes.Close()) }
