package ipcfmt

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/weft-data/weft/internal/parallel"
)

// checkColumn makes sure that every offset, index and length stays in bounds.
func checkColumn(a arrow.Array, rows int64) error {
	if int64(a.Len()) != rows {
		return fmt.Errorf("it has %d values for %d rows", a.Len(), rows)
	}
	_, err := parallel.Guard(func() (any, error) {
		data := textAsBytes(a.Data())
		defer data.Release()
		bytes := array.MakeFromData(data)
		defer bytes.Release()
		return nil, array.ValidateFull(bytes)
	})
	return err
}

// textAsBytes hides text from arrow-go's check of UTF-8, which is slow and fails
// the whole file. A later one rejects only the bad rows.
func textAsBytes(data arrow.ArrayData) arrow.ArrayData {
	var t arrow.DataType
	children := make([]arrow.ArrayData, len(data.Children()))
	fields := make([]arrow.Field, len(children))
	for i, child := range data.Children() {
		children[i] = textAsBytes(child)
		defer children[i].Release()
		fields[i] = arrow.Field{Name: fmt.Sprint(i), Type: children[i].DataType(), Nullable: true}
	}
	switch data.DataType().ID() {
	case arrow.STRING:
		t = arrow.BinaryTypes.Binary
	case arrow.LARGE_STRING:
		t = arrow.BinaryTypes.LargeBinary
	case arrow.STRING_VIEW:
		t = arrow.BinaryTypes.BinaryView
	case arrow.STRUCT:
		t = arrow.StructOf(fields...)
	case arrow.LIST, arrow.MAP:
		t = arrow.ListOfField(fields[0])
	case arrow.LARGE_LIST:
		t = arrow.LargeListOfField(fields[0])
	default:
		data.Retain()
		return data
	}
	return array.NewData(t, data.Len(), data.Buffers(), children, data.NullN(), data.Offset())
}
