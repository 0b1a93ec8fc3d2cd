//go:build !amd64 || purego

package vector

func (*block) spellInts(spans []span, _ []int64) (left uint64) { return rowBits(len(spans)) }

func (*block) spellFloats(spans []span, _ []float64) (left uint64) { return rowBits(len(spans)) }

func cutSpans(spans []span, offsets []int32, shift uint32) (empty uint64) {
	return cutSpansPortable(spans, offsets, shift)
}

func settle(spans []span, nulls uint64, null, flag span) { settlePortable(spans, nulls, null, flag) }

func (b *block) join(dst []byte) []byte { return b.joinPortable(dst) }
