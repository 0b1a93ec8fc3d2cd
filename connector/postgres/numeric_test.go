package postgres

import (
	"math"
	"math/big"
	"testing"

	"github.com/jackc/pgx/v5/pgtype"
	"pgregory.net/rapid"

	"github.com/weft-data/weft/internal/value"
)

func TestNumericsDecodeAsTheSameNumberInPgx(t *testing.T) {
	types := pgtype.NewMap()
	floats := rapid.Map(rapid.Float64Range(-math.MaxFloat64, math.MaxFloat64), func(f float64) string { return string(value.AppendFloat(nil, f, 64)) })
	texts := rapid.OneOf(floats, rapid.StringMatching(`-?(0|[1-9][0-9]{0,40})(\.0{0,9}[0-9]{1,30})?`))
	rapid.Check(t, func(t *rapid.T) {
		text := texts.Draw(t, "text")
		var n numeric
		n.parse([]byte(text))
		var decoded pgtype.Numeric
		if err := types.Scan(pgtype.NumericOID, pgtype.BinaryFormatCode, n.appendBinary(nil), &decoded); err != nil {
			t.Fatal(err)
		}
		spelled, _ := decoded.Value()
		got, _ := new(big.Rat).SetString(spelled.(string))
		if want, _ := new(big.Rat).SetString(text); got.Cmp(want) != 0 {
			t.Fatalf("%s became %s", text, spelled)
		}
	})
}
