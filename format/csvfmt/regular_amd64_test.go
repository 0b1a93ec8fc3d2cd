//go:build !purego

package csvfmt

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func (t *tokenizer) outcome() string {
	nulls := make([]bool, len(t.block.Starts))
	for i := range nulls {
		nulls[i] = t.block.IsNull(i)
	}
	return fmt.Sprintf("%q %v %v %v", t.strings(), nulls, t.records, t.flaws)
}

func TestRegularTextSplitsAsAnyOtherDoes(t *testing.T) {
	if !hasAVX2 {
		t.Skip("the processor lacks AVX2")
	}
	cells := []string{"", "a", "12345", "é", `""`, `"a"`, `""""`, `"a,b"`, `"x""y""""z"`, "\"\r\n\"", `"` + strings.Repeat("long,", 30) + `"`}
	joints := []string{",", ",", ",", "\n", "\r\n"}
	faults := []string{`"`, "\r", " ", "\xFF"}
	r, d, taken := rand.New(rand.NewPCG(1, 1)), &dialect{delimiter: ",", quote: '"', escape: absent}, 0
	for range 3000 {
		var text []byte
		for range 1 + r.IntN(60) {
			if text = append(text, cells[r.IntN(1+r.IntN(len(cells)))]...); r.IntN(100) == 0 {
				text = append(text, faults[r.IntN(len(faults))]...)
			}
			text = append(text, joints[r.IntN(len(joints))]...)
		}
		text = append(text, '\n')
		quick, general := &tokenizer{dialect: d}, &tokenizer{dialect: d}
		if quick.take(text); !quick.splitRegular() {
			continue
		}
		general.take(text)
		if general.splitAny(text); quick.outcome() != general.outcome() {
			t.Fatalf("%q:\n%s\n%s", text, quick.outcome(), general.outcome())
		}
		taken++
	}
	if taken < 2000 {
		t.Errorf("only %d texts were regular", taken)
	}
}
