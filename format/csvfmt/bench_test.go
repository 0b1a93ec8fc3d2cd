package csvfmt_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/batch/batchtest"
	"github.com/weft-data/weft/format/csvfmt"
	"github.com/weft-data/weft/internal/parallel"
)

// BenchmarkRead reads four columns of one kind on one thread.
func BenchmarkRead(b *testing.B) {
	r := rand.New(rand.NewPCG(1, 1))
	instant := func(layout string) func() any {
		return func() any { return time.UnixMicro(r.Int64N(2e15)).UTC().Format(layout) }
	}
	for _, kind := range []struct {
		name string
		cell func() any
	}{
		{"integers", func() any { return r.IntN(1 << r.IntN(24)) }},
		{"long integers", func() any { return r.Int64() }},
		{"amounts", func() any { return fmt.Sprintf("%.2f", r.NormFloat64()*1000) }},
		{"full floats", func() any { return r.Float64() * 100 }},
		{"exponents", func() any { return fmt.Sprintf("%e", r.NormFloat64()/1e9) }},
		{"codes", func() any { return fmt.Sprintf("%05d", r.IntN(1e5)) }},
		{"sparse", func() any { return []any{r.IntN(100), ""}[min(r.IntN(10), 1)] }},
		{"dates", instant(time.DateOnly)},
		{"local dates", instant("02.01.2006")},
		{"microseconds", instant(time.RFC3339Nano)},
		{"uuids", func() any { return fmt.Sprintf("%08x-1234-4321-8765-%012x", r.Uint32(), r.Uint64N(1<<48)) }},
		{"non-latin", func() any { return strings.Repeat("текст 良い ", 1+r.IntN(5)) }},
		{"quoted", func() any { return `"` + strings.Repeat(`say ""hi"", then go on for a while `, r.IntN(3)) + `"` }},
	} {
		b.Run(kind.name, func(b *testing.B) {
			text := []byte("a,b,c,d\n")
			for len(text) < 32<<20 {
				text = fmt.Appendf(text, "%v,%v,%v,%v\n", kind.cell(), kind.cell(), kind.cell(), kind.cell())
			}
			reader, _ := csvfmt.NewReader(options{})
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				stream, err := reader.Read(parallel.WithThreads(b.Context(), 1), batchtest.Input("a.csv", text), batch.Request{})
				if err != nil {
					b.Fatal(err)
				}
				for _, err := range stream.Batches() {
					if err != nil {
						b.Fatal(err)
					}
				}
				stream.Close()
			}
		})
	}
}
