package value

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func TestFloatsAreSpelledAsStrconvDoes(t *testing.T) {
	r := rand.New(rand.NewPCG(8, 8))
	for range 200_000 {
		f := math.Ldexp(1+r.Float64(), r.IntN(75)-20)
		few := math.Float64frombits(math.Float64bits(f) &^ (1<<r.IntN(53) - 1)) // these meet ties
		short := float64(r.Int64N(1<<r.IntN(56))) / math.Pow10(r.IntN(20))
		for _, f := range []float64{f, few, math.Nextafter(few, 0), short, math.Nextafter(short, 1)} {
			want := strconv.FormatFloat(f, 'f', -1, 64)
			if !strings.Contains(want, ".") {
				want += ".0"
			}
			if got := string(AppendFloat(nil, f, 64)); got != want && f >= 1e-6 {
				t.Fatalf("got %s, want %s", got, want)
			}
		}
	}
}
