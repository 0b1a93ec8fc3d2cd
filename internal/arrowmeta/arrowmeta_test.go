package arrowmeta

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	flatbuffers "github.com/google/flatbuffers/go"

	"github.com/weft-data/weft/schema"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var columns = arrow.NewSchema([]arrow.Field{
	{Name: "word", Type: &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String}, Nullable: true},
	{Name: "views", Type: arrow.ListOf(arrow.BinaryTypes.StringView), Nullable: true},
}, nil)

// sampleFile returns what arrow-go writes for two record batches of three rows, and its footer.
func sampleFile() (file, footer []byte) {
	record, _, err := array.RecordFromJSON(memory.DefaultAllocator, columns, strings.NewReader(`[{"word":"a"}, {"views":["too long to be inline"]}, {}]`))
	var out bytes.Buffer
	w := must(ipc.NewFileWriter(&out, ipc.WithSchema(columns)))
	must(0, errors.Join(err, w.Write(record), w.Write(record), w.Close()))
	file = out.Bytes()
	end := len(file) - len(ipc.Magic) - 4
	return file, file[end-int(binary.LittleEndian.Uint32(file[end:])) : end]
}

func schemaMessage(s *arrow.Schema) []byte {
	var out bytes.Buffer
	must(0, ipc.NewWriter(&out, ipc.WithSchema(s)).Close())
	return out.Bytes()
}

func TestTheFooterLeadsToEveryMessage(t *testing.T) {
	file, footer := sampleFile()
	dictionaries, records, err := CheckFooter(footer)
	if err != nil || len(dictionaries) != 1 || len(records) != 2 {
		t.Fatalf("got %v, %v and %v", dictionaries, records, err)
	}
	blocks := slices.Concat(dictionaries, records)
	for i, block := range blocks[:2] {
		m := must(CheckMessage(Unframe(file[block.Offset:][:block.MetadataBytes])))
		if m.Rows != int64(3*i) || block.Offset+block.MetadataBytes+m.BodyBytes != blocks[i+1].Offset {
			t.Errorf("%+v holds %+v, and %+v follows", block, m, blocks[i+1])
		}
	}
}

func TestSchemasDecodeWithEitherPrefix(t *testing.T) {
	message := schemaMessage(columns)
	for _, framed := range [][]byte{message, message[4:]} {
		if got, err := DecodeSchema(framed); err != nil || !got.Equal(columns) {
			t.Errorf("got %v and %v", got, err)
		}
	}
	for size := range 12 {
		if _, err := DecodeSchema(message[:size]); err == nil {
			t.Errorf("%d bytes were accepted", size)
		}
	}
}

func TestAVectorCannotBeLongerThanItsMetadata(t *testing.T) {
	_, footer := sampleFile()
	root := flatbuffers.Table{Bytes: footer, Pos: flatbuffers.GetUOffsetT(footer)}
	length := root.Vector(flatbuffers.UOffsetT(root.Offset(slot(footerRecords)))) - flatbuffers.SizeUOffsetT
	for _, claimed := range []uint32{uint32(len(footer)), 1 << 31, 1<<32 - 1} {
		binary.LittleEndian.PutUint32(footer[length:], claimed)
		if _, _, err := CheckFooter(footer); !errors.Is(err, errDamaged) {
			t.Errorf("%d blocks: got %v", claimed, err)
		}
	}
}

// nestedFields returns a schema message in which every level lists the one field below it so many times.
func nestedFields(depth, times int) []byte {
	b := flatbuffers.NewBuilder(0)
	b.StartObject(0)
	inner := b.EndObject()
	for level := 1; level <= depth; level++ {
		b.StartVector(flatbuffers.SizeUOffsetT, times, flatbuffers.SizeUOffsetT)
		for range times {
			b.PrependUOffsetT(inner)
		}
		children, field := b.EndVector(times), fieldChildren
		if level == depth {
			field = schemaFields
		}
		b.StartObject(field + 1)
		b.PrependUOffsetTSlot(field, children, 0)
		inner = b.EndObject()
	}
	b.StartObject(messageHeader + 1)
	b.PrependByteSlot(messageType, byte(ipc.MessageSchema), 0)
	b.PrependUOffsetTSlot(messageHeader, inner, 0)
	b.Finish(b.EndObject())
	return b.FinishedBytes()
}

func TestFieldsCannotNestOrMultiplyWithoutEnd(t *testing.T) {
	for _, c := range []struct {
		depth, times int
		want         error
	}{{schema.MaxDepth + 1, 1, nil}, {schema.MaxDepth + 2, 1, errDamaged}, {2, 2, nil}, {60, 2, errDamaged}} {
		if _, err := CheckMessage(nestedFields(c.depth, c.times)); !errors.Is(err, c.want) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}
