//go:build !purego

package value

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func nearlyNumeral(r *rand.Rand) string {
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	digits := func(most int) (text string) {
		for range r.IntN(1 + r.IntN(most+1)) {
			text += pick("0", "0", "1", "5", "9")
		}
		return text
	}
	cell := []byte(pick("", "", "-") + pick("0", "1", "9", "") + digits(21) + pick("", ".", ".", ",") + digits(21) +
		pick("", "", "e", "E", "e-", "e+") + pick("", digits(4), "7"))
	for len(cell) > 0 && r.IntN(4) == 0 {
		cell[r.IntN(len(cell))] = "-+.,eE /:\x1e\xb0"[r.IntN(11)]
	}
	return string(cell)
}

func TestSplittingKernelAgreesWithPortableCode(t *testing.T) {
	if !hasAVX2 {
		t.Skip("the processor has no AVX2")
	}
	r, taken := rand.New(rand.NewPCG(3, 3)), 0
	for round := range 400 {
		c := Cells{Text: []byte(strings.Repeat("e.5-", 8)), Stride: 1, Rows: 256}
		for range c.Rows {
			c.Starts, c.Text = append(c.Starts, uint32(len(c.Text))), append(c.Text, nearlyNumeral(r)...)
			c.Ends = append(c.Ends, uint32(len(c.Text)))
		}
		c.Text = append(c.Text, make([]byte, Slack)...)
		rule := numeralRule{mark: uint64(".,"[round%2]), scientific: round%3 > 0}
		got, want := make([]numeral, c.Rows), make([]numeral, c.Rows)
		c.walker().splitNumerals(got, &rule)
		c.walker().splitNumeralsPortable(want, 0, &rule)
		for row := range got {
			// Only the kernel takes zeros after the mark that make more than 19 digits.
			padded := got[row].whole == 0 && got[row].scale > wordDigits
			if (got[row].ok || want[row].ok) && got[row] != want[row] && !padded {
				t.Fatalf("%q under %+v: got %+v, want %+v", c.At(row), rule, got[row], want[row])
			}
			taken += int(bit(got[row].ok))
		}
	}
	if taken < 10_000 {
		t.Errorf("only %d numerals were taken", taken)
	}
}
