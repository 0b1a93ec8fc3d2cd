package marshal

import (
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weft-data/weft/internal/gotype"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// Decoder turns record batches of one schema into Go rows. It is safe for concurrent use.
type Decoder struct {
	// InUTC lists the columns of times without a zone that time.Time fields take in UTC.
	InUTC []string
	// Absent lists the fields of nested structs that no row has, though their tags do not expect that.
	Absent []Absent

	row    reflect.Type
	from   schema.Schema
	rules  value.Rules
	fields []field
}

// Absent is a nested field that the input lacks.
type Absent struct{ Path, Remedy string }

// field is the plan for one field of a struct.
type field struct {
	*value.Member
	from   int          // the column's position, or -1
	fill   any          // when there is no such column
	cast   *vector.Cast // brings the column to typ, if it is not there
	typ    schema.Type
	getter getter
	bulk   func(arrow.Array) bulkGet // set only beside getter
	offset uintptr
}

func newDecoder(row reflect.Type, members []value.Member, from schema.Schema, reconcile bool) (*Decoder, error) {
	d := &Decoder{row: row, from: from, rules: value.Rules{Reconcile: reconcile, DropExtra: true}}
	aligned, err := value.AlignMembers(from.Names(), members)
	if err != nil {
		return nil, err
	}
	for i, at := range aligned.From {
		f := field{Member: &members[i], from: at, fill: aligned.Fill[i]}
		if at >= 0 {
			if err := d.plan(&f, from.Fields()[at].Type); err != nil {
				return nil, fmt.Errorf("column %q: %w", f.Name, err)
			}
		}
		d.fields = append(d.fields, f)
	}
	return d, nil
}

func (d *Decoder) plan(f *field, have schema.Type) (err error) {
	f.typ = have
	d.findAbsent(f.Name, f.Member, f.GoType, have)
	if numbers := have.Kind.IsNumber() && f.Type.Kind.IsNumber(); numbers && !f.Open() && !have.Equal(f.Type) &&
		(f.Typed || gotype.ShapeOf(gotype.Indirect(f.GoType)) == gotype.Scalar) {
		to := f.Field
		to.NotNull, f.typ = false, f.Type
		f.cast, err = vector.NewCast(have, to, vector.Rules{Rules: d.rules})
	}
	if have.Kind == schema.DateTime && f.Type.Kind == schema.Timestamp && f.Zone == "" && !f.Typed {
		d.InUTC = append(d.InUTC, f.Name)
	}
	if f.getter, f.offset = compileMemberGet(f.typ, gotype.Indirect(d.row), f.Member); f.getter != nil {
		f.bulk = compileBulkGet(f.typ, f.GoType)
	}
	return err
}

// findAbsent looks inside a member's Go type. Nested data leaves out its nulls, so an
// absent field is no error there, but one that is always absent is probably misspelt.
func (d *Decoder) findAbsent(path string, m *value.Member, t reflect.Type, have schema.Type) {
	switch shape := gotype.ShapeOf(t); {
	case m.Typed:
	case shape == gotype.Pointer:
		d.findAbsent(path, m, t.Elem(), have)
	case shape == gotype.List && have.Kind == schema.List:
		d.findAbsent(path, m, t.Elem(), have.Elem())
	case shape == gotype.Struct && have.Kind == schema.Struct:
		members, _ := value.Members(t) // they were checked with the row's
		names := schema.Names(have.Fields)
		for i, at := range schema.Match(schema.Names(value.MemberFields(members)), names) {
			if inner := &members[i]; at >= 0 {
				d.findAbsent(path+"."+inner.Name, inner, inner.GoType, have.Fields[at].Type)
			} else if !inner.Optional {
				d.Absent = append(d.Absent, Absent{path + "." + inner.Name, value.MissingRemedy(inner.Name, names)})
			}
		}
	}
}

// CannotFail reports whether [Decoder.Decode] is sure to take every row of a record batch.
func (d *Decoder) CannotFail(record arrow.RecordBatch) bool {
	return !slices.ContainsFunc(d.fields, func(f field) bool {
		return f.getter == nil || f.cast != nil || !alwaysGets(f.typ, f.GoType) || f.NotNull && record.Column(f.from).NullN() > 0
	})
}

// Decode fills a slice of the row type, which has a zero element for each row. Those
// that failed are not fit for use.
func (d *Decoder) Decode(rows reflect.Value, record arrow.RecordBatch) []vector.Failure {
	switch {
	case d.row.Kind() == reflect.Map:
		// Every type of row that is a map has the layout of this one.
		fillMaps(unsafe.Slice((*map[string]any)(rows.UnsafePointer()), rows.Len()), d.from, record)
	case d.fields == nil:
		reflect.Copy(rows, reflect.ValueOf(ToRows(d.from, record).Records()))
	case d.row.Kind() == reflect.Pointer:
		structs := reflect.MakeSlice(reflect.SliceOf(d.row.Elem()), rows.Len(), rows.Len())
		for i := range rows.Len() {
			rows.Index(i).Set(structs.Index(i).Addr())
		}
		return d.decodeStructs(structs, record)
	default:
		return d.decodeStructs(rows, record)
	}
	return nil
}

func (d *Decoder) decodeStructs(structs reflect.Value, record arrow.RecordBatch) (failures []vector.Failure) {
	fillers := make([]filler, len(d.fields))
	for i := range d.fields {
		f := &fillers[i]
		if f.field = &d.fields[i]; f.from < 0 {
			continue
		}
		if f.array = record.Column(f.from); f.cast != nil {
			var failed []vector.Failure
			f.array, failed = f.cast.Apply(f.array)
			defer f.array.Release()
			failures = append(failures, failed...)
		}
		switch {
		case f.bulk != nil && f.array.NullN() == 0:
			f.getAll = f.bulk(f.array)
		case f.getter != nil:
			f.get = f.getter(f.array)
		}
	}
	for block := 0; block < structs.Len(); block += blockRows {
		for i := range fillers {
			failures = fillers[i].store(structs, block, min(block+blockRows, structs.Len()), d.rules, failures)
		}
	}
	return failures
}

// filler is a field's plan bound to one array.
type filler struct {
	*field
	array  arrow.Array
	get    get
	getAll bulkGet
	value  func(row int) any // made when it is first needed
}

func (f *filler) store(structs reflect.Value, start, end int, rules value.Rules, failures []vector.Failure) []vector.Failure {
	base, stride, get := unsafe.Add(structs.UnsafePointer(), f.offset), structs.Type().Elem().Size(), f.get
	if f.getAll != nil {
		f.getAll(base, stride, start, end)
		return failures
	}
	for row := start; row < end; row++ {
		if get != nil && get(unsafe.Add(base, uintptr(row)*stride), row) {
			continue
		}
		v := f.fill
		if f.from >= 0 {
			if f.value == nil {
				f.value = vector.Getter(f.typ, f.array)
			}
			v = f.value(row)
		}
		if err := rules.SetMember(structs.Index(row), f.Member, v); err != nil {
			failures = append(failures, vector.Failure{Row: row, Column: f.Name, Value: value.Text(v), Cause: err.Error()})
		}
	}
	return failures
}
