// Package arrowmeta looks into Arrow IPC metadata before arrow-go does, which
// allocates by the lengths that it finds there without checking them.
package arrowmeta

import (
	"bytes"
	"encoding/binary"
	"errors"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	flatbuffers "github.com/google/flatbuffers/go"

	"github.com/weft-data/weft/schema"
)

var errDamaged = errors.New("its metadata is malformed")

// The positions of fields in the tables of Arrow's Schema.fbs, Message.fbs and File.fbs.
const (
	messageType, messageHeader, messageBody, messageMetadata = 1, 2, 3, 4
	schemaFields, schemaMetadata                             = 1, 2
	fieldChildren, fieldMetadata                             = 5, 6
	recordRows, recordBuffers, recordVariadics               = 0, 2, 4
	dictionaryRecord                                         = 1
	footerSchema, footerDictionaries, footerRecords          = 1, 2, 3
)

// Message is what an IPC message says of itself.
type Message struct {
	Rows      int64 // of a record batch
	BodyBytes int64
}

// Block is where a file holds a message: its length prefix and metadata, then its body.
type Block struct{ Offset, MetadataBytes int64 }

// CheckMessage checks the flatbuffer of a message.
func CheckMessage(metadata []byte) (m Message, err error) {
	err = inspect(metadata, func(root table) {
		m.BodyBytes = root.GetInt64Slot(slot(messageBody), 0)
		root.vector(messageMetadata, flatbuffers.SizeUOffsetT)
		switch header := root.child(messageHeader); ipc.MessageType(root.GetByteSlot(slot(messageType), 0)) {
		case ipc.MessageSchema:
			header.checkFields(schemaFields, schemaMetadata, 0)
		case ipc.MessageRecordBatch:
			m.Rows = header.checkRecord()
		case ipc.MessageDictionaryBatch:
			header.child(dictionaryRecord).checkRecord()
		}
		require(m.BodyBytes >= 0 && m.Rows >= 0)
	})
	return m, err
}

// CheckFooter checks the flatbuffer at the end of a file and returns its blocks.
func CheckFooter(footer []byte) (dictionaries, records []Block, err error) {
	err = inspect(footer, func(root table) {
		root.child(footerSchema).checkFields(schemaFields, schemaMetadata, 0)
		dictionaries, records = root.blocks(footerDictionaries), root.blocks(footerRecords)
	})
	return dictionaries, records, err
}

// Continuation precedes a message's length since version 0.15 of the format.
const Continuation = 0xFFFFFFFF

// Unframe returns what follows a message's length prefix.
func Unframe(framed []byte) []byte {
	if len(framed) >= 8 && binary.LittleEndian.Uint32(framed) == Continuation {
		return framed[8:]
	}
	return framed[min(4, len(framed)):]
}

// DecodeSchema decodes a schema message with its length prefix.
func DecodeSchema(framed []byte) (*arrow.Schema, error) {
	if _, err := CheckMessage(Unframe(framed)); err != nil {
		return nil, err
	}
	size := int64(len(framed))
	r, err := ipc.NewReader(bytes.NewReader(framed), ipc.WithMetadataSizeLimit(size), ipc.WithBodySizeLimit(size))
	if err != nil {
		return nil, err
	}
	defer r.Release()
	return r.Schema(), nil
}

// inspect turns the panics by which flatbuffers reports bad offsets into an error.
func inspect(data []byte, look func(root table)) (err error) {
	defer func() {
		if recover() != nil {
			err = errDamaged
		}
	}()
	visits := len(data)
	look(table{&flatbuffers.Table{Bytes: data, Pos: flatbuffers.GetUOffsetT(data)}, &visits})
	return nil
}

func require(condition bool) {
	if !condition {
		panic(errDamaged)
	}
}

type table struct {
	*flatbuffers.Table
	visits *int // left, since offsets can form a cycle
}

func slot(field int) flatbuffers.VOffsetT {
	return flatbuffers.VOffsetT((flatbuffers.VtableMetadataFields + field) * flatbuffers.SizeVOffsetT)
}

func (t table) at(reference flatbuffers.UOffsetT) table {
	*t.visits--
	require(*t.visits > 0)
	return table{&flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(reference)}, t.visits}
}

func (t table) child(field int) table {
	offset := t.Offset(slot(field))
	require(offset != 0)
	return t.at(t.Pos + flatbuffers.UOffsetT(offset))
}

// vector returns the position of each element.
func (t table) vector(field, elementBytes int) []flatbuffers.UOffsetT {
	offset := flatbuffers.UOffsetT(t.Offset(slot(field)))
	if offset == 0 {
		return nil
	}
	start, n := t.Vector(offset), t.VectorLen(offset)
	require(n >= 0 && int64(start)+int64(n)*int64(elementBytes) <= int64(len(t.Bytes)))
	positions := make([]flatbuffers.UOffsetT, n)
	for i := range positions {
		positions[i] = start + flatbuffers.UOffsetT(i*elementBytes)
	}
	return positions
}

// checkFields serves a schema and a field, which both have fields and metadata.
func (t table) checkFields(fields, metadata, depth int) {
	require(depth <= schema.MaxDepth+1)
	t.vector(metadata, flatbuffers.SizeUOffsetT)
	for _, field := range t.vector(fields, flatbuffers.SizeUOffsetT) {
		t.at(field).checkFields(fieldChildren, fieldMetadata, depth+1)
	}
}

func (t table) checkRecord() (rows int64) {
	const bufferBytes = 16
	buffers := int64(len(t.vector(recordBuffers, bufferBytes)))
	for _, count := range t.vector(recordVariadics, flatbuffers.SizeInt64) {
		require(0 <= t.GetInt64(count) && t.GetInt64(count) <= buffers)
	}
	return t.GetInt64Slot(slot(recordRows), 0)
}

func (t table) blocks(field int) (blocks []Block) {
	const blockBytes = 24
	for _, block := range t.vector(field, blockBytes) {
		blocks = append(blocks, Block{t.GetInt64(block), int64(t.GetInt32(block + flatbuffers.SizeInt64))})
	}
	return blocks
}
