package value_test

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/schema"
)

var everyUnit = []schema.Unit{schema.Second, schema.Millisecond, schema.Microsecond, schema.Nanosecond}

// anyLength returns an integer of a random number of bits.
func anyLength(random *rand.Rand) int64 { return int64(random.Uint64()) >> random.IntN(64) }

func TestIntegersAgreeWithStrconv(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	numbers := []int64{0, -1, 99999999, 100000000, math.MinInt64, math.MaxInt64}
	for range 50000 {
		numbers = append(numbers, anyLength(random))
	}
	for _, n := range numbers {
		signed, unsigned := value.AppendInt(nil, n), value.AppendUint(nil, uint64(n))
		if string(signed) != strconv.FormatInt(n, 10) || string(unsigned) != strconv.FormatUint(uint64(n), 10) {
			t.Fatalf("%d is spelled %s and %s", n, signed, unsigned)
		}
		checkInteger(t, string(signed))
		checkInteger(t, string(unsigned))
	}
}

func checkInteger(t *testing.T, text string) {
	t.Helper()
	want, refused := strconv.ParseInt(text, 10, 64)
	if got, err := value.ParseInt([]byte(text)); (err == nil) != (refused == nil) || err == nil && got != want {
		t.Fatalf("ParseInt(%q) = %d, %v", text, got, err)
	}
	wantUnsigned, refused := strconv.ParseUint(text, 10, 64)
	if got, err := value.ParseUint([]byte(text)); refused == nil && (err != nil || got != wantUnsigned) {
		t.Fatalf("ParseUint(%q) = %d, %v", text, got, err)
	}
}

func anyFloat(random *rand.Rand) float64 {
	switch random.IntN(3) {
	case 0:
		return math.Float64frombits(random.Uint64())
	case 1:
		return float64(anyLength(random)) / math.Pow10(random.IntN(9))
	}
	return random.NormFloat64() * math.Pow10(random.IntN(24)-8)
}

func TestFloatsAreSpelledShortestAndNeverAsIntegers(t *testing.T) {
	for f, want := range map[float64]string{
		3: "3.0", math.Copysign(0, -1): "-0.0", 0.000001: "0.000001", 1e-7: "1e-07", 1e20: "100000000000000000000.0",
		1e21: "1e+21", math.Inf(-1): "-Infinity", math.NaN(): "NaN",
	} {
		if got := value.AppendFloat(nil, f, 64); string(got) != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	random := rand.New(rand.NewPCG(2, 2))
	for range 30000 {
		for bits, f := range map[int]float64{64: anyFloat(random), 32: float64(float32(anyFloat(random)))} {
			text := string(value.AppendFloat(nil, f, bits))
			if got, err := value.ParseFloat([]byte(text), bits); err != nil || got != f && f == f {
				t.Fatalf("%v came back from %s as %v, %v", f, text, got, err)
			}
			if !math.IsInf(f, 0) && f == f && (!strings.ContainsAny(text, ".e") || !sameNumber(text, strconv.FormatFloat(f, 'e', -1, bits))) {
				t.Fatalf("%v is spelled %s", f, text)
			}
		}
	}
}

func sameNumber(a, b string) bool {
	x, _ := new(big.Rat).SetString(a)
	y, _ := new(big.Rat).SetString(b)
	return x.Cmp(y) == 0
}

// checkFloat holds the fast paths to the rules as strconv and big.Rat work them out.
func checkFloat(t *testing.T, text string) {
	t.Helper()
	got, err := value.ParseFloat([]byte(text), 64)
	if errors.Is(err, value.ErrSyntax) || got != got || math.IsInf(got, 0) {
		return
	}
	want, refused := strconv.ParseFloat(text, 64)
	if errors.Is(err, value.ErrRange) != (refused != nil) || refused == nil && math.Float64bits(got) != math.Float64bits(want) {
		t.Fatalf("ParseFloat(%q) = %v, %v; want %v, %v", text, got, err, want, refused)
	}
	if refused != nil || want == 0 {
		return
	}
	mantissa, _, _ := strings.Cut(strings.ToLower(text), "e")
	digits := len(strings.Trim(strings.ReplaceAll(mantissa, ".", ""), "+-0"))
	shortest := sameNumber(text, strconv.FormatFloat(want, 'e', -1, 64))
	if fits := shortest || sameNumber(text, strconv.FormatFloat(want, 'e', digits-1, 64)); fits != (err == nil) {
		t.Fatalf("ParseFloat(%q) says %v", text, err)
	}
	var evidence value.Evidence
	evidence.AddNumber([]byte("0.5"))
	evidence.AddNumber([]byte(text))
	if kind := evidence.Reading().Kind; len(text) < 30 && mantissa == text && (kind == schema.Float64) != shortest {
		t.Fatalf("%s is inferred as %s", text, kind)
	}
}

func TestFloatsAgreeWithStrconv(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for range 15000 {
		f := random.NormFloat64() * math.Pow10(random.IntN(24)-6)
		checkFloat(t, strconv.FormatFloat(f, 'f', -1, 64))
		checkFloat(t, strconv.FormatFloat(f, 'g', 15+random.IntN(6), 64))
		checkFloat(t, fmt.Sprintf("%d.%d", anyLength(random)%1e10, random.Uint64N(1e10)))
		checkFloat(t, fmt.Sprint(anyLength(random)))
		checkFloat(t, strconv.FormatFloat(anyFloat(random), 'e', random.IntN(21)-1, 64))
		checkFloat(t, fmt.Sprintf("%de%d", anyLength(random), random.IntN(640)-330))
		checkFloat(t, strconv.FormatFloat(math.Ldexp(1+float64(random.IntN(5)-2)*0x1p-53, random.IntN(80)-20), 'f', random.IntN(20), 64))
	}
}

func checkDecimal(t *testing.T, text string, precision, scale int) {
	t.Helper()
	got, err := value.ParseDecimal([]byte(text), precision, scale)
	if _, exponent, _ := strings.Cut(strings.ToLower(text), "e"); errors.Is(err, value.ErrSyntax) || len(exponent) > 3 {
		return
	}
	exact, _ := new(big.Rat).SetString(text)
	exact.Mul(exact, new(big.Rat).SetInt(new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)))
	want := new(big.Int).Quo(exact.Num(), exact.Denom())
	if len(new(big.Int).Abs(want).String()) > precision {
		if !errors.Is(err, value.ErrRange) {
			t.Fatalf("%s fits decimal(%d,%d): %v", text, precision, scale, err)
		}
		return
	}
	if back, _ := value.WordsOfBig(want); got != back || got.Big().Cmp(want) != 0 || exact.IsInt() != (err == nil) {
		t.Fatalf("%s as decimal(%d,%d) is %v, %v", text, precision, scale, got.Big(), err)
	}
	original, _ := new(big.Rat).SetString(text)
	if spelled := string(value.AppendDecimal(nil, got, scale)); err == nil && spelled != original.FloatString(scale) {
		t.Fatalf("%s is spelled %s at scale %d", text, spelled, scale)
	}
}

func TestDecimalsAgreeWithBig(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	digits := func() string {
		text := make([]byte, 1+random.IntN(1+random.IntN(50)))
		for i := range text {
			text[i] = "000123456789"[random.IntN(12)]
		}
		return string(text)
	}
	for range 20000 {
		precision := 1 + random.IntN(schema.MaxPrecision)
		text := []string{"", "-"}[random.IntN(2)] + digits() + []string{"", "." + digits(), "e" + fmt.Sprint(random.IntN(60)-30)}[random.IntN(3)]
		checkDecimal(t, text, precision, random.IntN(precision+1))
	}
}

func TestTimesAgreeWithPackageTime(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	for range 30000 {
		zone := time.FixedZone("", (random.IntN(113)-56)*900)
		instant := time.Unix(random.Int64N(9998*365*86400)-62135000000, random.Int64N(1e6)*1000*random.Int64N(2)).In(zone)
		if got, err := value.ParseTimestamp([]byte(instant.Format(time.RFC3339Nano)), schema.Microsecond); err != nil || got != instant.UnixMicro() {
			t.Fatalf("%s is read as %d, %v", instant, got, err)
		}
		if got := value.AppendTimestamp(nil, instant.UnixMicro(), schema.Microsecond); string(got) != instant.UTC().Format(time.RFC3339Nano) {
			t.Fatalf("%s is spelled %s", instant, got)
		}
		text := fmt.Sprintf("%04d-%02d-%02d", random.IntN(101)*100-random.IntN(2)*random.IntN(100), random.IntN(14), random.IntN(33))
		want, refused := time.Parse(time.DateOnly, text)
		if got, err := value.ParseDate([]byte(text)); text[0] != '-' && ((err == nil) != (refused == nil) || err == nil && int64(got)*86400 != want.Unix()) {
			t.Fatalf("%s is read as %d, %v", text, got, err)
		}
	}
}

func TestEveryTimeReadsBack(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 6))
	counts := []int64{0, -1, math.MinInt64, math.MaxInt64}
	for range 5000 {
		counts = append(counts, anyLength(random))
	}
	check := func(want int64, unit schema.Unit, spell func([]byte, int64, schema.Unit) []byte, parse func([]byte, schema.Unit) (int64, error)) {
		text := spell(nil, want, unit)
		if got, err := parse(text, unit); err != nil || got != want {
			t.Fatalf("%d %s came back from %s as %d, %v", want, unit, text, got, err)
		}
	}
	for _, n := range counts {
		for _, unit := range everyUnit {
			check(n, unit, value.AppendDateTime, value.ParseDateTime)
			check(n, unit, value.AppendTimestamp, value.ParseTimestamp)
			check(n, unit, value.AppendDuration, value.ParseDuration)
			check(int64(uint64(n)%uint64(86400*unit.PerSecond())), unit, value.AppendTime, value.ParseTime)
		}
		if got, err := value.ParseDate(value.AppendDate(nil, int32(n))); err != nil || got != int32(n) {
			t.Fatalf("day %d came back as %d, %v", int32(n), got, err)
		}
	}
}

func TestParsingAndSpellingDoNotAllocate(t *testing.T) {
	price, _ := value.NewParser(schema.Field{Type: schema.DecimalOf(12, 2), Format: "currency"}, value.ParseRules{})
	day, _ := value.NewParser(schema.Field{Type: schema.Date.Type(), Format: "%d.%m.%Y"}, value.ParseRules{})
	amount, date, long, out := []byte("$1,250.50"), []byte("14.03.2026"), []byte("1.7976931348623157e308"), make([]byte, 0, 256)
	var evidence value.Evidence
	allocations := testing.AllocsPerRun(10, func() {
		w, _ := price.Parse(amount)
		_, _ = day.Parse(date)
		f, _ := value.ParseFloat(long, 64)
		evidence.AddCell(amount, &value.Locale{})
		evidence.AddCell(date, &value.Locale{})
		value.AppendTimestamp(value.AppendFloat(value.AppendDecimal(out, w, 2), f, 64), 1, schema.Nanosecond)
	})
	if allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range []string{
		"-0", "+7", "9223372036854775808", ".5e-3", "1e999", "4400000000000000.07", "2026-03-14T09:30:00.5+01:00", "(1.250,50 €)", "-P1DT2.5S",
		"1.5e-07|0.25|-0.00012345678901234567|-1.234567890123456789E+12|NA", "2026-03-14|2026-03-15|2024-02-29|1678-01-01|2261-12-31|1999-10-31|2000-03-01|2100-02-28",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		checkInteger(t, text)
		checkFloat(t, text)
		checkDecimal(t, text, 38, 4)
		if ticks, err := value.ParseTimestamp([]byte(text), schema.Microsecond); err == nil {
			if want, err := time.Parse(time.RFC3339Nano, text); err == nil && want.UnixMicro() != ticks {
				t.Fatalf("%q is read as %d", text, ticks)
			}
		}
		_, _ = value.ParseDuration([]byte(text), schema.Nanosecond)
		_, _ = value.ParseUUID([]byte(text))
		checkColumn(t, strings.Split(text, "|"), value.Locale{Semicolons: len(text)%2 == 0})
	})
}
