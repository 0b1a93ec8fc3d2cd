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
		f := math.Ldexp(1+r.Float64(), r.IntN(95)-40)
		few := math.Float64frombits(math.Float64bits(f) &^ (1<<r.IntN(53) - 1)) // these meet ties
		short := float64(r.Int64N(1<<r.IntN(56))) / math.Pow10(r.IntN(23))
		values := []float64{f, -f, few, math.Nextafter(few, 0), short, -short, math.Nextafter(short, 1), math.Nextafter(short, 0)}
		shorts := make([]Short, len(values))
		SpellFloats(shorts, values)
		for i, f := range values {
			want := strconv.FormatFloat(f, 'f', -1, 64)
			if f != 0 && math.Abs(f) < 1e-6 {
				want = strconv.FormatFloat(f, 'e', -1, 64)
			} else if !strings.Contains(want, ".") {
				want += ".0"
			}
			if got := string(AppendFloat(nil, f, 64)); got != want {
				t.Fatalf("got %s, want %s", got, want)
			}
			if s := shorts[i]; s.End > 0 && string(s.Text[s.Start:s.End]) != want {
				t.Fatalf("got %s in a run, want %s", s.Text[s.Start:s.End], want)
			}
		}
	}
}

func TestRunsOfIntegersAreSpelledAsStrconvDoes(t *testing.T) {
	values := []int64{math.MinInt64, math.MaxInt64}
	for n := range 63 {
		for _, edge := range []int64{1 << n, int64(pow10[n%wordDigits])} {
			values = append(values, edge-1, edge, edge+1, 1-edge, -edge)
		}
	}
	shorts := make([]Short, len(values))
	SpellInts(shorts, values)
	for i, s := range shorts {
		if got, want := string(s.Text[s.Start:s.End]), strconv.FormatInt(values[i], 10); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
