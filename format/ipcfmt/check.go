package ipcfmt

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/weft-data/weft/internal/parallel"
)

// checkColumn makes sure that every offset, index and length stays in bounds.
func checkColumn(a arrow.Array, rows int64) error {
	if int64(a.Len()) != rows {
		return fmt.Errorf("it has %d values for %d rows", a.Len(), rows)
	}
	if slices.ContainsFunc(a.Data().Children(), hasEndlessNulls) {
		return errors.New("it has more nested nulls than a record batch holds")
	}
	_, err := parallel.Guard(func() (any, error) {
		if hasNullKeys(a.Data()) {
			return nil, errors.New("a map has a null key")
		}
		data := forValidation(a.Data(), textAsBytes(a.DataType()))
		defer data.Release()
		bytes := array.MakeFromData(data)
		defer bytes.Release()
		return nil, array.ValidateFull(bytes)
	})
	return err
}

// hasEndlessNulls checks the one length that no buffer bounds.
func hasEndlessNulls(data arrow.ArrayData) bool {
	return data.DataType().ID() == arrow.NULL && data.Len() > math.MaxInt32 || slices.ContainsFunc(data.Children(), hasEndlessNulls)
}

// hasNullKeys looks for the null keys that a map's own null count does not show.
func hasNullKeys(data arrow.ArrayData) bool {
	switch data.DataType().ID() {
	case arrow.DICTIONARY:
		return hasNullKeys(data.Dictionary())
	case arrow.MAP:
		if hasNulls(data.Children()[0].Children()[0]) {
			return true
		}
	}
	return slices.ContainsFunc(data.Children(), hasNullKeys)
}

func hasNulls(data arrow.ArrayData) bool {
	switch id := data.DataType().ID(); {
	case data.Len() == 0:
		return false
	case id == arrow.NULL || data.NullN() != 0:
		return true
	case id == arrow.DICTIONARY:
		return hasNulls(data.Dictionary())
	case id == arrow.RUN_END_ENCODED:
		return hasNulls(data.Children()[1])
	}
	return false
}

// textAsBytes hides text from arrow-go's check of UTF-8, which is slow and fails
// the whole file. A later one rejects only the bad rows.
func textAsBytes(t arrow.DataType) arrow.DataType {
	switch t := t.(type) {
	case *arrow.StringType:
		return arrow.BinaryTypes.Binary
	case *arrow.LargeStringType:
		return arrow.BinaryTypes.LargeBinary
	case *arrow.StringViewType:
		return arrow.BinaryTypes.BinaryView
	case *arrow.ListType, *arrow.MapType:
		return arrow.ListOf(textAsBytes(t.(arrow.ListLikeType).Elem()))
	case *arrow.LargeListType:
		return arrow.LargeListOf(textAsBytes(t.Elem()))
	case *arrow.DictionaryType:
		return &arrow.DictionaryType{IndexType: t.IndexType, ValueType: textAsBytes(t.ValueType)}
	case arrow.ExtensionType:
		return textAsBytes(t.StorageType())
	case *arrow.StructType:
		fields := t.Fields()
		for i := range fields {
			fields[i].Type = textAsBytes(fields[i].Type)
		}
		return arrow.StructOf(fields...)
	}
	return t
}

// forValidation returns the same buffers under the type t. It gives null arrays
// the empty buffer that the validator wants and the IPC reader leaves out.
func forValidation(data arrow.ArrayData, t arrow.DataType) arrow.ArrayData {
	if encoded, ok := t.(*arrow.DictionaryType); ok {
		values := forValidation(data.Dictionary(), encoded.ValueType)
		defer values.Release()
		return array.NewDataWithDictionary(t, data.Len(), data.Buffers(), data.NullN(), data.Offset(), values.(*array.Data))
	}
	children := make([]arrow.ArrayData, len(data.Children()))
	if nested, ok := t.(arrow.NestedType); ok {
		for i, field := range nested.Fields() {
			children[i] = forValidation(data.Children()[i], field.Type)
			defer children[i].Release()
		}
	}
	buffers := data.Buffers()
	if len(buffers) == 0 {
		buffers = []*memory.Buffer{nil}
	}
	return array.NewData(t, data.Len(), buffers, children, data.NullN(), data.Offset())
}
