package value

import (
	"bytes"
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/weft-data/weft/internal/gotype"
	"github.com/weft-data/weft/schema"
)

// errNullField is the cause when a null meets a Go type that has no nil.
var errNullField = errors.New("is null, which the field cannot hold: make it a pointer or an sql.Null")

// AnyDecimal is the type that text is parsed into for a Decimal field whose tag gives
// no scale. The field gets the value without the zeros that end it.
var AnyDecimal = schema.DecimalOf(schema.MaxPrecision, 38)

// FromAnyDecimal returns what a field gets for a value of the type [AnyDecimal].
func FromAnyDecimal(unscaled Words) Decimal {
	return decimalFromWords(unscaled, AnyDecimal.Scale).trimmed()
}

// AlignMembers matches the columns at hand with a struct's. Extra columns are no
// fault, and a missing one is, unless its tag says otherwise.
func AlignMembers(have []string, members []Member) (Alignment, error) {
	fields := openFields(members)
	for i, from := range schema.Match(schema.Names(fields), have) {
		if from < 0 && !members[i].Optional {
			return Alignment{}, fmt.Errorf("the column %q is missing: %s", fields[i].Name, MissingRemedy(fields[i].Name, have))
		}
	}
	return Align(have, fields, Rules{DropExtra: true})
}

// MissingRemedy says what to do about a struct's field that no column at hand matches.
// It looks for one that is spelled in another style, as temp_max is for TempMax.
func MissingRemedy(name string, have []string) string {
	letters := func(text string) string {
		return strings.Map(func(r rune) rune {
			if unicode.IsLetter(r) || unicode.IsDigit(r) {
				return unicode.ToLower(r)
			}
			return -1
		}, text)
	}
	if at := slices.IndexFunc(have, func(other string) bool { return letters(other) == letters(name) }); at >= 0 {
		return fmt.Sprintf("if it is %q, give the field the tag `weft:%[1]q`", have[at])
	}
	return `name another in the field's weft tag, or add "optional" or "default=" to it; the input has ` + ListNames(have)
}

// openFields returns the members' columns, with any for each type that is open,
// so that a default reaches the field as it was typed.
func openFields(members []Member) []schema.Field {
	fields := MemberFields(members)
	for i, m := range members {
		if m.Open() {
			fields[i].Type = schema.Any.Type()
		}
	}
	return fields
}

// SetMember stores a value, in its Go form, in one column of a zero Go struct.
func (r Rules) SetMember(holder reflect.Value, m *Member, v any) error {
	return converter{Rules: r}.setMember(holder, m, v)
}

func (c converter) setMember(holder reflect.Value, m *Member, v any) (err error) {
	if v == nil {
		if m.NotNull {
			return errNullField
		}
		return nil
	}
	for _, i := range m.Index {
		holder = allocated(holder).Field(i)
	}
	a := assigner{c, m}
	if m.Typed {
		if v, err = a.convert(v, &m.Field); err != nil {
			return err
		}
		if a.Reconcile = true; m.Type.Kind == schema.JSON { // the tag consents to the field's own type
			return setJSON(allocated(holder), v.(JSON))
		}
	}
	return a.assign(holder, v)
}

// allocated returns what a pointer points to, making it first if need be.
func allocated(v reflect.Value) reflect.Value {
	if v.Kind() != reflect.Pointer {
		return v
	}
	if v.IsNil() {
		v.Set(reflect.New(v.Type().Elem()))
	}
	return v.Elem()
}

func setJSON(field reflect.Value, text JSON) error {
	if _, isText := jsonText(field); isText {
		field.Set(reflect.ValueOf(text).Convert(field.Type()))
		return nil
	}
	decoder := json.NewDecoder(bytes.NewReader([]byte(text)))
	decoder.UseNumber()
	return decoder.Decode(field.Addr().Interface())
}

// assigner fills one field, and all that is nested in it.
type assigner struct {
	converter
	member *Member
}

// field returns the member's contract for another type.
func (a assigner) field(t schema.Type) *schema.Field {
	f := schema.Field{Type: t, Zone: a.member.Zone, Truncate: a.member.Truncate}
	if !a.member.Typed {
		f.Format, f.OrISO = a.member.Format, a.member.OrISO
	}
	return &f
}

func (a assigner) assign(into reflect.Value, v any) (err error) {
	shape := gotype.ShapeOf(into.Type())
	switch {
	case v == nil && !gotype.CanBeNull(into.Type()):
		return errNullField
	case v == nil:
		return nil
	case shape == gotype.Any && (KindOf(v) != schema.JSON || a.member.Typed):
		return setAny(into, Plain(v))
	case into.Type() == reflect.TypeFor[JSON]() || into.Type() == reflect.TypeFor[json.RawMessage]():
		if v, err = toJSON(v); err != nil {
			return err
		}
		return setJSON(into, v.(JSON))
	case shape == gotype.Pointer && v != JSON("null"):
		return a.assign(allocated(into), v)
	case shape == gotype.Null && v != JSON("null"):
		into.Field(1).SetBool(true)
		return a.assign(into.Field(0), v)
	case KindOf(v) == schema.JSON && into.Kind() != reflect.String:
		if v, err = v.(JSON).Decode(); err != nil {
			return err
		}
		a.inJSON = true
		return a.assign(into, v)
	}
	switch shape {
	case gotype.Scalar:
		return a.setConverted(into, v, ScalarKind(into.Kind()).Type())
	case gotype.Value:
		return a.setValue(into, v)
	case gotype.Bytes:
		return a.setBytes(into, v)
	case gotype.Text:
		return a.setText(into, v)
	}
	return a.setNested(into, v)
}

func setAny(into reflect.Value, v any) error {
	if !reflect.TypeOf(v).AssignableTo(into.Type()) {
		return fmt.Errorf("is of type %s, which cannot become %s", KindOf(v), into.Type())
	}
	into.Set(reflect.ValueOf(v))
	return nil
}

func (a assigner) setConverted(into reflect.Value, v any, t schema.Type) error {
	v, err := a.convert(v, a.field(t))
	switch {
	case err != nil:
		return err
	case v == nil:
		return errNullField
	}
	into.Set(reflect.ValueOf(v).Convert(into.Type()))
	return nil
}

func (a assigner) setValue(into reflect.Value, v any) (err error) {
	switch zero := into.Interface(); zero.(type) {
	case Record, Map:
		if entries, ok := v.(Map); ok && KindOf(zero) == schema.Struct {
			v = entries.record()
		}
	case Decimal:
		v, err = a.exactNumber(v)
	case json.Number:
		v, err = a.exactNumber(v)
		v = json.Number(Text(v))
	case time.Time, DateTime:
		v, err = a.moment(v, KindOf(zero))
	default:
		t := KindOf(zero).Type()
		if t.Kind.HasUnit() {
			t.Unit = schema.Nanosecond
		}
		return a.setConverted(into, v, t)
	}
	if err != nil {
		return err
	}
	return setAny(into, v)
}

func (a assigner) exactNumber(v any) (any, error) {
	switch kind := KindOf(v); {
	case kind == schema.String:
		var d Decimal
		if d.UnmarshalText(Trim([]byte(v.(string)))) != nil {
			return nil, errors.New("is not a plain number of up to 76 digits: give the field's tag a type, as in type=decimal(12,2)")
		}
		return d, nil
	case kind == schema.Decimal && v.(Decimal).Scale() == AnyDecimal.Scale:
		return v.(Decimal).trimmed(), nil
	case kind.IsNumber():
		return decimalOf(v)
	}
	return nil, fmt.Errorf("is of type %s, which cannot become a decimal", KindOf(v))
}

// moment fills a time.Time or a DateTime, which hold any year to the nanosecond.
// A time.Time is the usual Go type for dates and datetimes too, and takes them
// in the tag's zone, or in UTC.
func (a assigner) moment(v any, kind schema.Kind) (any, error) {
	to := a.field(kind.Type())
	if to.Zone == "" {
		to.Zone = "UTC"
	}
	switch from := KindOf(v); {
	case from == kind:
		return v, nil
	case from == schema.String || from.IsNumber() && to.Format != "":
		return parseFinest(Text(v), *to)
	case isDated(from) && (from != schema.Timestamp || a.Reconcile):
		return changeMoment(v, to)
	case from.IsNumber():
		return nil, errors.New("is a number: say how it spells a time with the tag option format=, as in epoch_s or %Y%m%d")
	}
	return nil, Mismatch(KindOf(v).Type(), *to)
}

func (a assigner) setBytes(into reflect.Value, v any) error {
	if id, ok := v.(UUID); ok {
		v = id[:]
	}
	v, err := a.convert(v, a.field(schema.Bytes.Type()))
	if err != nil {
		return err
	}
	data := v.([]byte)
	if into.Kind() == reflect.Array && into.Len() != len(data) {
		return fmt.Errorf("has %d bytes, and the field holds %d", len(data), into.Len())
	}
	into.Set(reflect.ValueOf(append([]byte{}, data...)).Convert(into.Type()))
	return nil
}

func (a assigner) setText(into reflect.Value, v any) error {
	if text, ok := v.(JSON); ok {
		v, _ = text.Decode() // it was checked when it was read
	}
	unmarshaler, ok := reflect.TypeAssert[encoding.TextUnmarshaler](into.Addr())
	switch {
	case ok:
		return unmarshaler.UnmarshalText(appendText(nil, v))
	case into.Kind() == reflect.String:
		return a.setConverted(into, v, schema.String.Type())
	}
	return fmt.Errorf("%s has MarshalText but no UnmarshalText", into.Type())
}

func (a assigner) setNested(into reflect.Value, v any) error {
	list, isList := v.([]any)
	record, isRecord := v.(Record)
	entries, isMap := v.(Map)
	switch kind := into.Kind(); {
	case KindOf(v) == schema.String:
		if text, err := JSON(v.(string)).compact(); err == nil && v != "" && text[0] != '"' {
			return a.assign(into, text)
		}
	case isList && (kind == reflect.Slice || kind == reflect.Array):
		return a.setList(into, list)
	case isRecord && kind == reflect.Map:
		absent := func(e Entry) bool { return e.Value == nil && !a.inJSON && !gotype.CanBeNull(into.Type().Elem()) }
		return a.setMap(into, slices.DeleteFunc(record.entries(), absent)) // unioning gave it the other rows' keys
	case isMap && kind == reflect.Map:
		return a.setMap(into, entries)
	case isRecord && kind == reflect.Struct:
		return a.setStruct(into, record)
	case isMap && kind == reflect.Struct:
		return a.setStruct(into, entries.record())
	}
	return fmt.Errorf("is of type %s, which cannot become %s", KindOf(v), into.Type())
}

func (a assigner) setList(into reflect.Value, list []any) error {
	if into.Kind() == reflect.Slice {
		into.Set(reflect.MakeSlice(into.Type(), len(list), len(list)))
	}
	if into.Len() != len(list) {
		return fmt.Errorf("has %d elements, and the field holds %d", len(list), into.Len())
	}
	for i, element := range list {
		if err := a.assign(into.Index(i), element); err != nil {
			return fmt.Errorf("element %d: %w", i+1, err)
		}
	}
	return nil
}

func (a assigner) setMap(into reflect.Value, entries Map) error {
	keys := assigner{converter{Rules: Rules{Reconcile: true}}, &Member{}}
	into.Set(reflect.MakeMapWithSize(into.Type(), len(entries)))
	for i, entry := range entries {
		key, element := reflect.New(into.Type().Key()).Elem(), reflect.New(into.Type().Elem()).Elem()
		if err := errors.Join(keys.assign(key, entry.Key), a.assign(element, entry.Value)); err != nil {
			return fmt.Errorf("key %q: %w", Text(entry.Key), err)
		}
		if !key.Comparable() {
			return fmt.Errorf("has the key %q, which a Go map cannot hold", Text(entry.Key))
		}
		if into.SetMapIndex(key, element); into.Len() <= i {
			return fmt.Errorf("has the key %q twice", Text(entry.Key))
		}
	}
	return nil
}

// setStruct treats a field that a record lacks as null: in nested data the two are one.
func (a assigner) setStruct(into reflect.Value, record Record) error {
	members, err := Members(into.Type())
	if err != nil {
		return err
	}
	aligned, err := Align(record.Names, openFields(members), Rules{DropExtra: true})
	if err != nil {
		return err
	}
	for i, from := range aligned.From {
		v := aligned.Fill[i]
		if from >= 0 {
			v = record.Values[from]
		}
		if err := a.setMember(into, &members[i], v); err != nil {
			return fmt.Errorf("field %q: %w", members[i].Name, err)
		}
	}
	return nil
}
