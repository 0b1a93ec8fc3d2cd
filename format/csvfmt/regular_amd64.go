//go:build !purego

package csvfmt

import (
	"golang.org/x/sys/cpu"

	"github.com/weft-data/weft/internal/bytescan"
)

var hasAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasPOPCNT && cpu.X86.HasPCLMULQDQ

// regular is what regularAVX2 takes and gives. The assembly knows its layout.
type regular struct {
	text       *byte
	words      int
	wanted     [4]byte
	separators *uint64 // a mask for each word: the delimiters and line feeds outside quotes
	records    *record
	doubled    *uint32 // the places of the quotes that repeat the one before

	recordCount, doubledCount int
	quotes, returns           uint64 // not 0 if there is any quote, or any CR outside quotes
	ascii                     bool
}

// splitRegular does the work of [tokenizer.splitAny] in one pass, for text as RFC 4180 has
// it: quotes only around fields or doubled inside them, and no CR alone. For other
// text, and where no record ends, it fails and has changed no byte.
func (t *tokenizer) splitRegular() bool {
	const mostWords = 4 << 10 // bounds the room for records
	b, words := &t.block, len(t.ends)
	if !hasAVX2 || !t.isPlain() || t.quote == absent || words == 0 || words > mostWords {
		return false
	}
	t.records, t.odd = resize(t.records, words*bytescan.Word+1), resize(t.odd, words*bytescan.Word/2+1)
	r := regular{text: &b.Text[0], words: words, wanted: t.wanted(), separators: &t.ends[0], records: &t.records[0], doubled: &t.odd[0]}
	cells := regularAVX2(&r)
	if cells < 0 || r.recordCount == 0 {
		return false
	}
	t.records, t.odd = t.records[:r.recordCount], t.odd[:r.doubledCount]
	whole := int(t.records[r.recordCount-1].cells)
	b.Ends = bytescan.Positions(resize(b.Ends, cells+bytescan.Spare), t.ends, cells)[:whole]
	b.Starts = resize(b.Starts, whole+1+bytescan.Spare)[:whole]
	b.Starts[0] = 0
	followingAVX2(&b.Starts[:2][1], &b.Ends[0], whole)
	t.checkText(r.ascii)
	if r.returns != 0 {
		t.dropCRs()
	}
	if r.quotes != 0 {
		t.dropOuterQuotes()
		t.dropDoubledQuotes()
	} else {
		b.Quote = absent
	}
	return true
}

func (t *tokenizer) dropCRs() {
	for _, r := range t.records {
		if end := &t.block.Ends[r.cells-1]; *end > 0 && t.block.Text[*end-1] == '\r' {
			*end--
		}
	}
}

func (t *tokenizer) dropOuterQuotes() {
	text, starts, ends, quote := t.block.Text, t.block.Starts, t.block.Ends[:len(t.block.Starts)], t.quote
	for i, start := range starts {
		var quoted uint32
		if text[start] == quote {
			quoted = 1
		}
		starts[i], ends[i] = start+quoted, ends[i]-quoted
	}
}

func (t *tokenizer) dropDoubledQuotes() {
	text, ends, doubled := t.block.Text, t.block.Ends, t.odd
	for cell := 0; cell < len(ends) && len(doubled) > 0; cell++ {
		end, kept := ends[cell], doubled[0]
		if end <= kept {
			continue
		}
		for len(doubled) > 0 && doubled[0] < end {
			from, to := doubled[0]+1, end
			if doubled = doubled[1:]; len(doubled) > 0 {
				to = min(end, doubled[0])
			}
			kept += uint32(copy(text[kept:], text[from:to]))
		}
		ends[cell] = kept
	}
}

// regularAVX2 returns the number of separators, or -1 if the text is not regular.
//
//go:noescape
func regularAVX2(r *regular) (separators int)

// followingAVX2 writes the place after each of some places, eight at a time.
//
//go:noescape
func followingAVX2(dst, places *uint32, count int)
