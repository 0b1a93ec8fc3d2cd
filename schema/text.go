package schema

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

var kindNames = []string{
	"null", "bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64",
	"float32", "float64", "decimal", "string", "bytes", "date", "time", "datetime", "timestamp",
	"duration", "uuid", "json", "list", "map", "struct", "any", "union", "foreign",
}

var unitNames = []string{"s", "ms", "us", "ns"}

func (k Kind) String() string { return kindNames[k] }

func (u Unit) String() string { return unitNames[u-Second] }

// String returns the spelling that [ParseType] reads, such as "list<decimal(12,2)>".
func (t Type) String() string {
	var text strings.Builder
	writeType(&text, t)
	return text.String()
}

func writeType(text *strings.Builder, t Type) {
	text.WriteString(t.Kind.String())
	switch {
	case t.Kind == Decimal:
		fmt.Fprintf(text, "(%d,%d)", t.Precision, t.Scale)
	case t.Kind.HasUnit() && t.Unit != Microsecond:
		fmt.Fprintf(text, "(%s)", t.Unit)
	case t.Kind == Foreign:
		fmt.Fprintf(text, "(%s)", t.Native)
	case t.Kind == Struct:
		text.WriteByte('<')
		writeFields(text, t.Fields)
		text.WriteByte('>')
	case t.Kind.IsNested() || t.Kind == Union:
		text.WriteByte('<')
		for i, field := range t.Fields {
			if i > 0 {
				text.WriteByte(',')
			}
			writeType(text, field.Type)
		}
		text.WriteByte('>')
	}
}

func writeFields(text *strings.Builder, fields []Field) {
	for i, field := range fields {
		if i > 0 {
			text.WriteString(", ")
		}
		if field.Name == "" || strings.ContainsFunc(field.Name, endsWord) {
			text.WriteString(strconv.Quote(field.Name))
		} else {
			text.WriteString(field.Name)
		}
		text.WriteString(": ")
		writeType(text, field.Type)
	}
}

func endsWord(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
