package vector

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
)

// ViewsOf borrows the headers of a string or binary view array, one for each row.
func ViewsOf(a array.ViewLike) []arrow.ViewHeader { return Values[arrow.ViewHeader](a) }

// normalizeViews gathers the values of a view array, which is how Polars holds text.
func normalizeViews(a array.ViewLike, target arrow.DataType) (arrow.Array, error) {
	const inlineBytes = 12
	type rawView struct {
		_      int32
		inline [inlineBytes]byte
	}
	views, raw, validity := ViewsOf(a), Values[rawView](a), ValidityOf(a)
	buffer, offsets := allocValues[int32](len(views) + 1)
	offsets[0] = 0
	var size int64
	for row := range views {
		// A null row's header may hold anything.
		size += int64(views[row].Len()) & (int64(bit(validity.IsNull(row))) - 1)
		offsets[row+1] = int32(size)
	}
	if size > math.MaxInt32-inlineBytes {
		buffer.Release()
		return nil, errTooLarge
	}
	data, stores := Alloc(int(size)+inlineBytes), a.Data().Buffers()[2:]
	for row := range views {
		if start, end := offsets[row], offsets[row+1]; end-start <= inlineBytes {
			*(*[inlineBytes]byte)(data[start:]) = raw[row].inline
		} else {
			copy(data[start:end], stores[views[row].BufferIndex()].Bytes()[views[row].BufferOffset():])
		}
	}
	return withNullsOf(a, target, nil, buffer, Wrap(data[:size])), nil
}
