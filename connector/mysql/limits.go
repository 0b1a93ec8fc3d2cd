package mysql

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding/charmap"

	"github.com/weft-data/weft/connector/sqldb"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/schema"
)

// The limits here name the row. Whatever they miss raises a warning, which fails the whole write.

func (t spec) numberLimits(kind schema.Kind, maria bool) (limits []sqldb.Limit) {
	if kind.IsFloat() {
		limits = append(limits, sqldb.FloatLimit("holds neither NaN nor infinity", func(f float64) bool { return math.IsNaN(f) || math.IsInf(f, 0) }))
	}
	if kind.IsFloat() && maria {
		limits = append(limits, sqldb.NoNegativeZero())
	}
	if kind.IsFloat() && t.scaled {
		limits = append(limits, sqldb.TextLimit(fmt.Sprintf("holds %d digits, %d of them after the point", t.size, t.scale), func(text []byte) bool {
			_, err := value.ParseDecimal(text, t.size, t.scale)
			return err != nil
		}))
	}
	switch {
	case t.unsigned && !kind.IsInteger():
		limits = append(limits, sqldb.TextLimit("holds no negative number", func(text []byte) bool { return text[0] == '-' }))
	case t.name == "mediumint" && t.unsigned:
		limits = append(limits, sqldb.Between(0, 1<<24-1))
	case t.name == "mediumint":
		limits = append(limits, sqldb.Between(-1<<23, 1<<23-1))
	case t.name == "year": // 26 would become 2026
		limits = append(limits, sqldb.Between(1901, 2155))
	case t.name == "bit" && t.size < 64:
		limits = append(limits, sqldb.Between(0, 1<<t.size-1))
	}
	return limits
}

func (t spec) timeLimits(kind schema.Kind) (limits []sqldb.Limit) {
	switch kind {
	case schema.Date, schema.DateTime:
		limits = append(limits, sqldb.FourDigitYears())
	case schema.Timestamp:
		limits = append(limits, sqldb.During(time.Unix(1, 0).UTC(), time.Unix(math.MaxInt32, 0).UTC()))
	}
	if kind.HasUnit() && t.size < schema.Microsecond.Digits() { // it would round, without a warning
		limits = append(limits, sqldb.SecondDigits(t.size))
	}
	return limits
}

var longSizes = map[string]int{
	"tinytext": 1<<8 - 1, "tinyblob": 1<<8 - 1, "text": 1<<16 - 1, "blob": 1<<16 - 1, "mediumtext": 1<<24 - 1, "mediumblob": 1<<24 - 1,
}

func (t spec) textLimits(maria bool) (limits []sqldb.Limit) {
	charset, _, _ := strings.Cut(t.collation, "_")
	if holds := repertoires[charset]; holds != nil {
		limits = append(limits, sqldb.TextLimit("holds only the characters of "+charset, func(text []byte) bool {
			return bytes.ContainsFunc(text, func(r rune) bool { return !holds(r) })
		}))
	}
	switch t.name {
	case "char":
		return append(limits, sqldb.MaxCharacters(t.size), sqldb.NoTrailingSpace())
	case "varchar":
		return append(limits, sqldb.MaxCharacters(t.size))
	case "varbinary":
		return append(limits, sqldb.MaxBytes(t.size))
	case "binary":
		return append(limits, sqldb.TextLimit(fmt.Sprintf("holds exactly %d bytes", t.size), func(data []byte) bool { return len(data) != t.size }))
	case "enum", "set":
		return append(limits, t.memberLimit())
	case "json":
		if !maria {
			return append(limits, sqldb.TextLimit("would round one of the value's numbers", hasLongNumber))
		}
	}
	if size, ok := longSizes[t.name]; ok {
		limits = append(limits, sqldb.MaxBytes(size))
	}
	return limits
}

func inBasicPlane(r rune) bool { return r <= 0xFFFF }

var repertoires = map[string]func(rune) bool{
	"utf8": inBasicPlane, "utf8mb3": inBasicPlane, "ucs2": inBasicPlane,
	"ascii": func(r rune) bool { return r < 0x80 },
	"latin1": func(r rune) bool {
		_, ok := charmap.Windows1252.EncodeRune(r)
		return ok
	},
}

// memberLimit is exact, since the server would take "A" for "a" and "1" for the first member.
func (t spec) memberLimit() sqldb.Limit {
	var members []string
	for _, token := range syntax.Tokens(t.declared) {
		if token[0] == '\'' {
			members = append(members, strings.NewReplacer("''", "'", `\\`, `\`).Replace(token[1:len(token)-1]))
		}
	}
	return sqldb.TextLimit("holds only the members of "+t.declared, func(text []byte) bool {
		if t.name == "enum" {
			return !slices.Contains(members, string(text))
		}
		given := strings.Split(string(text), ",")
		stored := slices.DeleteFunc(slices.Clone(members), func(member string) bool { return !slices.Contains(given, member) })
		return strings.Join(stored, ",") != string(text)
	})
}

// hasLongNumber reports whether JSON holds a number that is no 64-bit integer or float.
func hasLongNumber(text []byte) bool {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	for {
		token, err := decoder.Token()
		if err != nil {
			return false
		}
		if number, ok := token.(json.Number); ok && !sqldb.FitsWord(number) {
			return true
		}
	}
}
