package parquetfmt

import (
	"errors"
	"reflect"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	parquet "github.com/parquet-go/parquet-go/format"
)

// These structures stand in for parquet-go's, which cannot tell an absent null
// count from zero or mark a statistic as cut, and take kilobytes for each chunk.

type fileMetadata[Group any] struct {
	Version      int32                               `thrift:"1,required"`
	Schema       thrift.Slice[parquet.SchemaElement] `thrift:"2,required"`
	NumRows      int64                               `thrift:"3,required"`
	RowGroups    thrift.Slice[Group]                 `thrift:"4,required"`
	KeyValues    thrift.Slice[keyValue]              `thrift:"5,optional"`
	CreatedBy    string                              `thrift:"6,optional"`
	ColumnOrders thrift.Slice[parquet.ColumnOrder]   `thrift:"7,optional"`
}

type keyValue struct {
	Key   string `thrift:"1,required"`
	Value string `thrift:"2,optional,writezero"`
}

type rowGroup struct {
	Columns        thrift.Slice[columnChunk] `thrift:"1,required"`
	TotalByteSize  int64                     `thrift:"2,required"`
	NumRows        int64                     `thrift:"3,required"`
	FileOffset     int64                     `thrift:"5,optional"`
	CompressedSize int64                     `thrift:"6,optional"`
}

type columnChunk struct {
	FilePath   string               `thrift:"1,optional"`
	FileOffset int64                `thrift:"2,optional,writezero"`
	Metadata   chunkMetadata        `thrift:"3,optional"`
	Encryption thrift.Null[nothing] `thrift:"8,optional"`
}

// nothing is a structure of which only the presence matters.
type nothing struct {
	Unused bool `thrift:"100,optional"`
}

type chunkMetadata struct {
	Type             parquet.Type                   `thrift:"1,required"`
	Encodings        thrift.Slice[parquet.Encoding] `thrift:"2,required"`
	Path             thrift.Slice[string]           `thrift:"3,required"`
	Codec            parquet.CompressionCodec       `thrift:"4,required"`
	NumValues        int64                          `thrift:"5,required"`
	UncompressedSize int64                          `thrift:"6,required"`
	CompressedSize   int64                          `thrift:"7,required"`
	DataOffset       int64                          `thrift:"9,required"`
	DictionaryOffset int64                          `thrift:"11,optional"`
	Statistics       statistics                     `thrift:"12,optional"`
}

type statistics struct {
	LegacyMax []byte             `thrift:"1,optional"`
	LegacyMin []byte             `thrift:"2,optional"`
	Nulls     thrift.Null[int64] `thrift:"3,optional"`
	Max       []byte             `thrift:"5,optional"`
	Min       []byte             `thrift:"6,optional"`
	MaxExact  thrift.Null[bool]  `thrift:"7,optional"`
	MinExact  thrift.Null[bool]  `thrift:"8,optional"`
}

type pageHeader struct {
	Type             parquet.PageType                          `thrift:"1,required"`
	UncompressedSize int32                                     `thrift:"2,required"`
	CompressedSize   int32                                     `thrift:"3,required"`
	CRC              thrift.Null[int32]                        `thrift:"4,optional"`
	Data             thrift.Null[dataHeader]                   `thrift:"5,optional"`
	Dictionary       thrift.Null[parquet.DictionaryPageHeader] `thrift:"7,optional"`
	DataV2           thrift.Null[parquet.DataPageHeaderV2]     `thrift:"8,optional"`
}

type dataHeader struct {
	NumValues   int32            `thrift:"1,required"`
	Encoding    parquet.Encoding `thrift:"2,required"`
	Definitions parquet.Encoding `thrift:"3,required"`
	Repetitions parquet.Encoding `thrift:"4,required"`
}

// encodedGroup is a rowGroup that was marshalled when it was written, since the
// bytes are a fraction of the structures' size.
type encodedGroup []byte

func (encodedGroup) Type() thrift.Type { return thrift.STRUCT }

func (encodedGroup) NullFunc() thrift.NullFunc { return reflect.Value.IsNil }

func (encodedGroup) DecodeFunc(thrift.DecodeFuncCache) thrift.DecodeFunc { return nil }

func (encodedGroup) EncodeFunc(thrift.EncodeFuncCache) thrift.EncodeFunc {
	return func(w thrift.Writer, v reflect.Value, _ thrift.Flags) error {
		_, err := w.Writer().Write(v.Bytes())
		return err
	}
}

var compact = &thrift.CompactProtocol{}

func marshal(v any) ([]byte, error) { return thrift.Marshal(compact, v) }

// unmarshal decodes the start of data and returns its length. Strings and bytes
// in v point into data.
func unmarshal(data []byte, v any) (int, error) {
	r := boundedReader{compact.NewReaderFromBytes(data).(skippingReader), len(data)}
	err := thrift.NewDecoder(r).Decode(v)
	return r.BytesRead(), err
}

// skippingReader includes the method that the decoder looks for to pass over unknown fields.
type skippingReader interface {
	thrift.Reader
	Discard(int) (int, error)
}

// boundedReader keeps a damaged list length from becoming a huge allocation.
type boundedReader struct {
	skippingReader
	size int
}

func (r boundedReader) ReadList() (thrift.List, error) {
	list, err := r.skippingReader.ReadList()
	if err == nil && (list.Size < 0 || int(list.Size) > r.size-r.BytesRead()) {
		err = errors.New("a list is longer than the data")
	}
	return list, err
}
