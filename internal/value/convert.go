package value

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/weft-data/weft/schema"
)

// ErrNull is the cause when a null meets a field that cannot be null.
var ErrNull = errors.New("is null, but the column is not nullable; give it a value, or declare the column with nullable: true")

// Convert returns v, which is in one of the Go forms, in the form of the field's
// type. The result is the same value, unless the field consents to a cut; otherwise
// the error gives the cause and the remedy, without naming the value or the column.
func Convert(v any, to schema.Field, reconcile bool) (any, error) {
	return Rules{Reconcile: reconcile}.Convert(v, to)
}

// Convert is like the function [Convert]. The rules also decide about the extra
// fields of records.
func (r Rules) Convert(v any, to schema.Field) (any, error) {
	return converter{Rules: r}.convert(v, &to)
}

type converter struct {
	Rules
	// inJSON marks values decoded from JSON, where strings stand for the kinds that it lacks.
	inJSON bool
}

func (c converter) convert(v any, to *schema.Field) (any, error) {
	from, kind := KindOf(v), to.Type.Kind
	switch {
	case v == nil && to.NotNull:
		return nil, ErrNull
	case v == nil || kind == schema.Any:
		return v, nil
	case from == kind && kind < schema.Decimal:
		return v, nil
	case from == schema.Foreign:
		return nil, fmt.Errorf("no column can hold a %T", v)
	case kind == schema.JSON:
		return toJSON(v)
	case kind == schema.Union:
		return c.toUnion(v, to)
	case from == schema.JSON:
		return c.fromJSON(v.(JSON), to)
	}
	if !c.allows(v, to) {
		return nil, Mismatch(from.Type(), *to)
	}
	switch {
	case kind == schema.String:
		return toString(v)
	case from == schema.String:
		return c.fromString(v.(string), to)
	case kind.IsNested():
		return c.toNested(v, to)
	}
	return toScalar(v, to)
}

func (c converter) allows(v any, to *schema.Field) bool {
	from, kind := KindOf(v).Type(), to.Type.Kind
	if d, ok := v.(Decimal); ok {
		from.Scale = d.Scale()
	}
	if text, ok := v.(string); ok && c.inJSON {
		notFinite := text == "NaN" || text == "Infinity" || text == "-Infinity"
		if schema.Decimal <= kind && kind <= schema.UUID || kind.IsFloat() && notFinite {
			return true // JSON has no other way to spell it
		}
	}
	return Allowed(from, *to, c.Reconcile)
}

// Mismatch returns the cause for a conversion that [Allowed] refuses.
func Mismatch(from schema.Type, to schema.Field) error {
	if Allowed(from, to, true) {
		return fmt.Errorf("is of type %s, not %s: --conform reconcile converts values that fit exactly", from.Kind, to.Type)
	}
	return fmt.Errorf("is of type %s, which cannot become %s", from.Kind, to.Type)
}

func checkText(text string) error {
	if !utf8.ValidString(text) {
		return errors.New("is not valid UTF-8: binary data needs a bytes column")
	}
	return nil
}

func toString(v any) (any, error) {
	switch held := v.(type) {
	case string:
		return v, checkText(held)
	case []byte:
		return string(held), checkText(string(held))
	}
	return Text(v), checkAllText(v)
}

// checkAllText finds the strings that spelling v as JSON would alter.
func checkAllText(v any) error {
	var parts []any
	switch v := v.(type) {
	case string:
		return checkText(v)
	case Map:
		return checkAllText(v.record())
	case []any:
		parts = v
	case Record:
		if slices.ContainsFunc(v.Names, func(name string) bool { return checkText(name) != nil }) {
			return errors.New("has a key that is not valid UTF-8")
		}
		parts = v.Values
	}
	for _, part := range parts {
		if err := checkAllText(part); err != nil {
			return err
		}
	}
	return nil
}

func toJSON(v any) (any, error) {
	if text, ok := v.(JSON); ok {
		return text.compact()
	}
	return JSON(AppendJSON(nil, v)), checkAllText(v)
}

func (c converter) fromJSON(text JSON, to *schema.Field) (any, error) {
	decoded, err := text.Decode()
	if err != nil {
		return nil, err
	}
	if _, quoted := decoded.(string); !quoted && decoded != nil && to.Type.Kind == schema.String && c.Reconcile {
		return string(text), nil
	}
	c.inJSON = true
	return c.convert(decoded, to)
}

// toUnion prefers a member of the value's own kind.
func (c converter) toUnion(v any, to *schema.Field) (any, error) {
	for _, ownKind := range []bool{true, false} {
		for _, member := range to.Type.Fields {
			if ownKind != (member.Type.Kind == KindOf(v)) {
				continue
			}
			if converted, err := c.convert(v, &member); err == nil {
				return converted, nil
			}
		}
	}
	return nil, fmt.Errorf("fits no member of %s", to.Type)
}

func (c converter) fromString(text string, to *schema.Field) (any, error) {
	switch kind := to.Type.Kind; {
	case kind == schema.Bytes && c.inJSON:
		data, err := ParseBytes([]byte{}, []byte(text))
		if err != nil {
			return nil, errors.New("is not base64")
		}
		return data, nil
	case kind == schema.Bytes:
		return append([]byte{}, text...), nil
	case kind.IsNested():
		valid, err := JSON(text).compact()
		if err != nil || text == "" {
			return nil, fmt.Errorf("is not JSON, so it cannot become %s", to.Type)
		}
		return c.fromJSON(valid, to)
	case kind == schema.Null:
		return nil, fmt.Errorf("is of type string, which cannot become %s", to.Type)
	}
	return parseField(text, *to, c.Reconcile)
}

func parseField(text string, to schema.Field, reconcile bool) (any, error) {
	parser, err := cachedParser(to, reconcile)
	if err != nil {
		return nil, err
	}
	words, err := parser.Parse([]byte(text))
	if err != nil {
		return nil, err
	}
	return FromWords(to.Type, words)
}

var parserCache sync.Map // a field's contract to its *Parser

func cachedParser(to schema.Field, reconcile bool) (*Parser, error) {
	key := struct {
		kind                schema.Kind
		unit                schema.Unit
		precision, scale    int
		format, zone        string
		orISO               bool
		truncate, reconcile bool
	}{to.Type.Kind, to.Type.Unit, to.Type.Precision, to.Type.Scale, to.Format, to.Zone, to.OrISO, to.Truncate, reconcile}
	if parser, ok := parserCache.Load(key); ok {
		return parser.(*Parser), nil
	}
	parser, err := NewParser(to, ParseRules{Reconcile: reconcile})
	if err == nil {
		parserCache.Store(key, parser)
	}
	return parser, err
}

// parseFinest reads a time in nanoseconds or, for a year that they cannot reach, in microseconds.
func parseFinest(text string, to schema.Field) (any, error) {
	to.Type.Unit = schema.Nanosecond
	if parsed, err := parseField(text, to, true); err == nil {
		return parsed, nil
	}
	to.Type.Unit = schema.Microsecond
	return parseField(text, to, true)
}

func (c converter) toNested(v any, to *schema.Field) (any, error) {
	switch v := v.(type) {
	case []any:
		return c.toList(v, Inherited(to, 0))
	case Map:
		if to.Type.Kind == schema.Struct {
			record := v.record()
			if err := CheckNames(record.Names); err != nil {
				return nil, err
			}
			return c.toRecord(record, to)
		}
		return c.toMap(v, to, c)
	}
	record := v.(Record)
	if to.Type.Kind == schema.Struct {
		return c.toRecord(record, to)
	}
	return c.toMap(record.entries(), to, converter{Rules: Rules{Reconcile: true}}) // names are text, whatever they stand for
}

// Inherited returns a nested field under its parent's contract.
func Inherited(parent *schema.Field, i int) *schema.Field {
	child := parent.Type.Fields[i]
	child.Truncate = child.Truncate || parent.Truncate
	if child.Zone == "" {
		child.Zone = parent.Zone
	}
	if child.Format == "" && parent.Type.Kind != schema.Struct && i == len(parent.Type.Fields)-1 {
		child.Format, child.OrISO = parent.Format, parent.OrISO
	}
	return &child
}

func (c converter) toList(list []any, element *schema.Field) (_ any, err error) {
	converted := make([]any, len(list))
	for i, item := range list {
		if converted[i], err = c.convert(item, element); err != nil {
			return nil, fmt.Errorf("element %d: %w", i+1, err)
		}
	}
	return converted, nil
}

func (c converter) toMap(entries Map, to *schema.Field, keys converter) (_ any, err error) {
	key, element := Inherited(to, 0), Inherited(to, 1)
	converted := make(Map, len(entries))
	for i, entry := range entries {
		if converted[i].Key, err = keys.convert(entry.Key, key); err == nil {
			converted[i].Value, err = c.convert(entry.Value, element)
		}
		if err != nil {
			return nil, fmt.Errorf("key %q: %w", Text(entry.Key), err)
		}
	}
	return converted, nil
}

func (c converter) toRecord(record Record, to *schema.Field) (any, error) {
	aligned, err := Align(record.Names, to.Type.Fields, c.Rules)
	if err != nil {
		return nil, err
	}
	converted := Record{schema.Names(to.Type.Fields), aligned.Fill}
	for i, from := range aligned.From {
		if from < 0 {
			continue
		}
		if converted.Values[i], err = c.convert(record.Values[from], Inherited(to, i)); err != nil {
			return nil, fmt.Errorf("field %q: %w", converted.Names[i], err)
		}
	}
	if c.KeepExtra {
		for _, extra := range aligned.Extra {
			converted.Names = append(converted.Names, record.Names[extra])
			converted.Values = append(converted.Values, record.Values[extra])
		}
	}
	return converted, nil
}
