package value

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weft-data/weft/schema"
)

// Text returns a value as a CSV cell spells it. Null is empty.
func Text(v any) string {
	if text, ok := v.(string); ok {
		return text
	}
	return string(appendText(nil, v))
}

// appendText appends the [Text] of a value.
func appendText(dst []byte, v any) []byte {
	switch v := v.(type) {
	case nil:
		return dst
	case string:
		return append(dst, v...)
	case bool:
		return strconv.AppendBool(dst, v)
	case float32:
		return AppendFloat(dst, float64(v), 32)
	case float64:
		return AppendFloat(dst, v, 64)
	case Decimal:
		return AppendDecimal(dst, v.unscaled, v.Scale())
	case []byte:
		return AppendBytes(dst, v)
	case Date:
		return AppendDate(dst, int32(v))
	case Time:
		return AppendTime(dst, int64(v), schema.Nanosecond)
	case DateTime:
		return appendFraction(AppendDateTime(dst, v.seconds, schema.Second), uint64(v.nanos), schema.Nanosecond)
	case time.Time:
		return append(appendText(dst, DateTimeOf(v.UTC())), 'Z')
	case time.Duration:
		return AppendDuration(dst, int64(v), schema.Nanosecond)
	case UUID:
		return AppendUUID(dst, v)
	case JSON, []any, Map, Record:
		return AppendJSON(dst, v)
	}
	switch bits, negative, ok := integerOf(v); {
	case negative:
		return AppendInt(dst, int64(bits))
	case ok:
		return AppendUint(dst, bits)
	}
	return fmt.Append(dst, v)
}

// AppendJSON appends a value as a JSON file spells it.
func AppendJSON(dst []byte, v any) []byte {
	switch v := v.(type) {
	case nil:
		return append(dst, "null"...)
	case JSON:
		return append(dst, v.String()...)
	case Map:
		return AppendJSON(dst, v.record())
	case []any:
		return appendEach(dst, "[]", len(v), func(dst []byte, i int) []byte { return AppendJSON(dst, v[i]) })
	case Record:
		return appendEach(dst, "{}", len(v.Names), func(dst []byte, i int) []byte {
			return AppendJSON(append(AppendJSON(dst, v.Names[i]), ':'), v.Values[i])
		})
	}
	f, _ := floatOf(v)
	if kind := KindOf(v); (kind == schema.Bool || kind.IsNumber()) && !math.IsNaN(f) && !math.IsInf(f, 0) {
		return appendText(dst, v)
	}
	return AppendQuoted(dst, []byte(Text(v)))
}

func appendEach(dst []byte, brackets string, count int, element func([]byte, int) []byte) []byte {
	dst = append(dst, brackets[0])
	for i := range count {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = element(dst, i)
	}
	return append(dst, brackets[1])
}

func marshalJSON(v any) ([]byte, error) {
	v, err := Normalize(v)
	return AppendJSON(nil, v), err
}

// Decode returns the value that the text spells. Objects keep their order, and
// a number is an int64 or a float64 where that holds it exactly.
func (j JSON) Decode() (any, error) {
	decoder := json.NewDecoder(strings.NewReader(j.String()))
	decoder.UseNumber()
	return decodeNext(decoder, 0)
}

func decodeNext(decoder *json.Decoder, depth int) (any, error) {
	token, err := decoder.Token()
	if number, ok := token.(json.Number); ok {
		return numberOf(number)
	}
	if _, nested := token.(json.Delim); !nested {
		return token, err
	}
	if depth > schema.MaxDepth {
		return nil, errTooDeep
	}
	items := []any{}
	for decoder.More() {
		item, err := decodeNext(decoder, depth+1)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	if _, err = decoder.Token(); err != nil || token == json.Delim('[') {
		return items, err
	}
	var object Record
	for pair := range slices.Chunk(items, 2) {
		object.Names, object.Values = append(object.Names, Text(pair[0])), append(object.Values, pair[1])
	}
	return object, CheckNames(object.Names)
}

func numberOf(number json.Number) (any, error) {
	if n, err := number.Int64(); err == nil {
		return n, nil
	}
	if f, err := ParseFloat([]byte(number), 64); err == nil && strings.ContainsAny(string(number), ".eE") {
		return f, nil
	}
	var exact Decimal
	err := exact.UnmarshalText([]byte(number))
	return exact, err
}
