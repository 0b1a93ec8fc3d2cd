package value_test

import (
	"strconv"
	"strings"
	"testing"
	_ "time/tzdata"

	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/schema"
)

func spellWords(t schema.Type, w value.Words) string {
	switch kind := t.Kind; {
	case kind == schema.Bool:
		return strconv.FormatBool(w.Int() == 1)
	case kind.IsUnsigned():
		return string(value.AppendUint(nil, w[0]))
	case kind.IsInteger():
		return string(value.AppendInt(nil, w.Int()))
	case kind.IsFloat():
		return string(value.AppendFloat(nil, w.Float(), kind.Bits()))
	case kind == schema.Decimal:
		return string(value.AppendDecimal(nil, w, t.Scale))
	case kind == schema.Date:
		return string(value.AppendDate(nil, int32(w.Int())))
	case kind == schema.UUID:
		return string(value.AppendUUID(nil, w.UUID()))
	}
	spell := map[schema.Kind]func([]byte, int64, schema.Unit) []byte{
		schema.Time: value.AppendTime, schema.DateTime: value.AppendDateTime, schema.Timestamp: value.AppendTimestamp, schema.Duration: value.AppendDuration,
	}
	return string(spell[t.Kind](nil, w.Int(), t.Unit))
}

// declare reads a type and what follows it, as in "date; format=%d.%m.%Y; reconcile".
func declare(t *testing.T, declaration string) (schema.Type, *value.Parser, error) {
	t.Helper()
	parts := strings.Split(declaration, "; ")
	typ, err := schema.ParseType(parts[0])
	if err != nil {
		t.Fatal(err)
	}
	given := map[string]string{}
	for _, part := range parts[1:] {
		key, setting, _ := strings.Cut(part+"=yes", "=")
		given[key] = strings.TrimSuffix(setting, "=yes")
	}
	p, err := value.NewParser(
		schema.Field{Type: typ, Format: given["format"], Zone: given["tz"], Truncate: given["truncate"] != ""},
		value.ParseRules{Reconcile: given["reconcile"] != "", Stored: given["stored"] != "", Locale: value.Locale{Semicolons: given["semicolons"] != ""}})
	return typ, p, err
}

func TestDeclaredColumns(t *testing.T) {
	// A result that starts with ! is part of the error.
	for declaration, cases := range map[string]map[string]string{
		"bool":            {"\tTRUE\u00a0": "true", "yes": "!--conform reconcile", "maybe": "!not a valid bool", "": "!not a valid"},
		"bool; reconcile": {"Yes": "true", "0": "false", "n": "false", "2": "!not a valid"},
		"int8":            {"-128": "-128", "128": "!out of range", "007": "7", "+5": "5", "12.0": "!--conform reconcile", "2.75": "!exactly", "5 kg": "!currency"},
		"uint64":          {"18446744073709551615": "18446744073709551615", "18446744073709551616": "!range", "-1": "!range", "-0": "0"},
		"int64":           {"1,250": "1250", "1 250 000": "1250000", "(5)": "-5", "5-": "-5", "−5": "-5", "1,25": "!--decimal", "1.250": "!exactly"},

		"int64; reconcile":         {"12.0": "12", "1e3": "1000", "2.75": "!exactly", "1e30": "!range"},
		"int64; reconcile; stored": {"007": "!spelling", "+49": "!spelling", "12E3": "!spelling", "7": "7"},
		"int64; truncate":          {"-2.75": "-2", "3.0": "3"},
		"int64; semicolons":        {"1.250": "!--decimal", "1.250.000": "1250000"},

		"float64":             {"3": "3.0", "-inf": "-Infinity", "1,250.50": "1250.5", "1,250": "!--decimal", "9007199254740993": "!exactly", "1e999": "!range", "1e-999": "!exactly"},
		"float64; semicolons": {"3,5": "3.5", "3.5": "3.5", "1.250,50": "1250.5", "1 250,5": "1250.5"},
		"float32":             {"0.1": "0.1", "16777217": "!exactly", "0.100000001": "0.1"},
		"decimal(5,2)":        {"1.5": "1.50", "-999.990": "-999.99", "1000": "!range", "0.001": "!exactly", "NaN": "!not a valid"},

		"decimal(9,2); format=currency": {
			"$4,000 ": "4000.00", "-$5.10": "-5.10", "($5)": "-5.00", "12.50 EUR": "12.50", "5-": "-5.00", "€.5": "0.50", "3": "3.00",
			"$5M": "!currency", "5%": "!currency", "--5": "!currency", "($-5)": "!currency",
		},
		"float64; format=percent": {"12.5%": "0.125", "+7 %": "0.07", "-1%": "-0.01", "0": "0.0", "12.5": "!percent"},

		"date": {
			"2026-03-14": "2026-03-14", "14 Mar 2026": "2026-03-14", "23/05/2025": "2025-05-23", "+10000-01-01": "+10000-01-01", "2025-02-30": "!not a valid",
			"04/05/2025": "!--date-format", "23/05/25": "!two digits", "2026-03-14 00:00:00": "!reconcile", "2026-03-14 09:30": "!exactly",
		},
		"date; reconcile":            {"2026-03-14T00:00:00Z": "2026-03-14", "2026-03-14T00:00:00+01:00": "!offset"},
		"date; format=%d.%m.%y":      {"4.3.26": "2026-03-04", "01.01.69": "1969-01-01", "2026-03-14": "!%d.%m.%y", "31.04.26": "!format"},
		"date; format=%Y%m%d":        {"20260314": "2026-03-14", "2026314": "!format"},
		"date; format=%Y-%j":         {"2024-366": "2024-12-31", "2025-366": "!format"},
		"date; format=%b %Y":         {"March 2026": "2026-03-01"},
		"time(ms)":                   {"9:30 pm": "21:30:00", "12:00:00.5 AM": "00:00:00.5", "24:00": "!not a valid", "00:00:00.0001": "!exactly"},
		"time; format=%Hh%M":         {"9h05": "09:05:00"},
		"datetime":                   {"2026-03-14": "2026-03-14T00:00:00", "2026-03-14T09:30Z": "!offset", "2026-03-14 09:30:00.1234567": "!exactly"},
		"datetime(s); truncate":      {"1969-12-31 23:59:59.9": "1969-12-31T23:59:59"},
		"datetime(ns)":               {"1500-01-01": "!range"},
		"timestamp":                  {"2026-03-14 09:30:00 -0130": "2026-03-14T11:00:00Z", "2026-03-14 09:30 UTC": "2026-03-14T09:30:00Z", "2026-03-14 09:30": "!tz"},
		"timestamp; format=epoch_s":  {"1773480600.25": "2026-03-14T09:30:00.25Z", "-0.5": "1969-12-31T23:59:59.5Z", "1e30": "!range"},
		"timestamp; format=epoch_ms": {"1773480600250": "2026-03-14T09:30:00.25Z"},

		"datetime; format=epoch_s; tz=Asia/Tokyo":       {"0": "1970-01-01T09:00:00"},
		"timestamp; format=%a, %d %b %Y %I:%M:%S %p %z": {"Sat, 14 Mar 2026 09:30:00 PM +0100": "2026-03-14T20:30:00Z"},
		"timestamp; tz=Europe/Berlin": {
			"2025-03-30 01:59": "2025-03-30T00:59:00Z", "2025-03-30 02:30": "!skipped", "2025-03-30 03:00": "2025-03-30T01:00:00Z",
			"2025-10-26 02:30": "!twice", "2025-10-26 02:30+01:00": "2025-10-26T01:30:00Z",
		},
		"duration": {"P1DT2H0.5S": "PT26H0.5S", "-100:30:00": "-PT100H30M", "P1M": "!not a valid", "PT": "!not a valid", "PT9999999999999999999H": "!range"},
		"uuid":     {"{123E4567-E89B-12D3-A456-426614174000}": "123e4567-e89b-12d3-a456-426614174000", "123e4567": "!not a valid"},
	} {
		typ, p, err := declare(t, declaration)
		if err != nil {
			t.Fatal(err)
		}
		for text, want := range cases {
			w, err := p.Parse([]byte(text))
			if cause, bad := strings.CutPrefix(want, "!"); bad && (err == nil || !strings.Contains(err.Error(), cause)) || !bad && (err != nil || spellWords(typ, w) != want) {
				t.Errorf("%s: %q gives %s, %v; want %s", declaration, text, spellWords(typ, w), err, want)
			}
		}
	}
}

func TestBadContractsAreRefused(t *testing.T) {
	for declaration, want := range map[string]string{
		"date; format=%Q": "directive", "date; format=DD.MM.YYYY": "a year and a month", "date; format=currency": "for numbers",
		"int64; format=epoch_s": "for dates", "bool; format=%d": "no format", "time; format=%I:%M": "%p", "time; format=%Y": "time of day",
		"timestamp; tz=Mars/Olympus": "time zone",
	} {
		if _, _, err := declare(t, declaration); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", declaration, err, want)
		}
	}
}
