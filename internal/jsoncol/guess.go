package jsoncol

import (
	"bytes"
)

// guess is a key with all the text that led up to its value, as in `, "id": `.
// One comparison with it replaces the work of finding and looking up the key.
// The assembly knows its layout.
type guess struct {
	head  [32]byte // the start of lead
	lanes uint32   // a bit for each byte of lead, or none if head is too short for it
	field *node
	lead  []byte
}

type guesses []guess

// learn remembers a lead. When full, it keeps the earliest and replaces the last.
func (g *guesses) learn(lead []byte, field *node) {
	const most, longest = 6, 256
	if len(lead) > longest {
		return
	}
	if len(*g) < most {
		*g = append(*g, guess{})
	}
	last := &(*g)[len(*g)-1]
	last.field, last.lead, last.lanes = field, append(last.lead[:0], lead...), 0
	if copy(last.head[:], lead) == len(lead) {
		last.lanes = 1<<len(lead) - 1
	}
}

// match returns the field whose lead starts text, and the lead's length, or nil.
func (g guesses) match(text []byte) (field *node, length int) {
	for i := range g {
		lead := g[i].lead
		if (word(text, 0)^word(g[i].head[:], 0))<<(64-8*min(len(lead), 8)) == 0 && (len(lead) <= 8 || bytes.HasPrefix(text, lead)) {
			return g[i].field, len(lead)
		}
	}
	return nil, 0
}
