//go:build !purego

package vector

import "golang.org/x/sys/cpu"

var hasAVX2 = cpu.X86.HasAVX2

// lanes is how many rows the kernels take at a time.
const lanes = 4

// spellInts spells the values of up to eight characters.
func (b *block) spellInts(spans []span, values []int64) (left uint64) {
	n := len(spans) &^ (lanes - 1)
	if !hasAVX2 || n == 0 {
		return rowBits(len(spans))
	}
	at := b.reserve(8 * n)
	return spellIntsAVX2(&spans[0], &values[0], n, &b.text[0], at) | rowBits(len(spans))&^rowBits(n)
}

// spellFloats spells the values of up to seven digits before the point and six after it.
func (b *block) spellFloats(spans []span, values []float64) (left uint64) {
	n := len(spans) &^ (lanes - 1)
	if !hasAVX2 || n == 0 {
		return rowBits(len(spans))
	}
	at := b.reserve(16 * n)
	return spellFloatsAVX2(&spans[0], &values[0], n, &b.text[0], at) | rowBits(len(spans))&^rowBits(n)
}

func cutSpans(spans []span, offsets []int32, shift uint32) (empty uint64) {
	if !hasAVX2 || len(spans)%lanes != 0 {
		return cutSpansPortable(spans, offsets, shift)
	}
	return cutSpansAVX2(&spans[0], &offsets[0], len(spans), shift)
}

// settle may overwrite the spans up to the next multiple of lanes, as the stride is one.
func settle(spans []span, nulls uint64, null, flag span) {
	if !hasAVX2 {
		settlePortable(spans, nulls, null, flag)
		return
	}
	settleAVX2(&spans[0], len(spans), nulls, &[2]span{null, flag})
}

func (b *block) join(dst []byte) []byte {
	if !hasAVX2 {
		return b.joinPortable(dst)
	}
	room := dst[len(dst):cap(dst)]
	if b.bare {
		between, end := b.text[b.prefixes[1].at], b.text[b.prefixes[len(b.nulls)].at]
		return dst[:len(dst)+joinBareAVX2(&room[0], &b.text[0], len(b.nulls), &b.spans[0], b.stride, b.end-b.start, between, end)]
	}
	return dst[:len(dst)+joinAVX2(&room[0], &b.text[0], b.prefixes, &b.spans[0], b.stride, b.end-b.start)]
}

//go:noescape
func spellIntsAVX2(spans *span, values *int64, n int, text *byte, at int) (left uint64)

//go:noescape
func spellFloatsAVX2(spans *span, values *float64, n int, text *byte, at int) (left uint64)

//go:noescape
func cutSpansAVX2(spans *span, offsets *int32, n int, shift uint32) (empty uint64)

//go:noescape
func settleAVX2(spans *span, n int, nulls uint64, nullAndFlag *[2]span)

//go:noescape
func joinAVX2(dst, text *byte, prefixes []span, spans *span, stride, rows int) (size int)

//go:noescape
func joinBareAVX2(dst, text *byte, width int, spans *span, stride, rows int, between, end byte) (size int)
