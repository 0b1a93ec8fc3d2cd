package table

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/weft-data/weft/internal/gotype"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/schema"
)

// Structs returns any table as structs, or pointers to structs. T takes the columns
// that it names, by the strict rules: a missing column, a value of another kind, or
// a null for a field that cannot be null is an error, never a zero.
func Structs[T any](t Table) ([]T, error) {
	if own, ok := t.data.([]T); ok && t.Key() == (structsRepresentation{}).Key() {
		return own, nil
	}
	rows, err := t.Rows()
	if err != nil {
		return nil, err
	}
	data, err := fillStructs(reflect.TypeFor[[]T](), rows, false)
	filled, _ := data.([]T)
	return filled, err
}

// structsRepresentation is "structs": a slice of structs, or of pointers to them.
type structsRepresentation struct{}

func (structsRepresentation) Key() string { return "structs" }

func (structsRepresentation) Matches(data any) bool {
	t := reflect.TypeOf(data)
	return t != nil && t.Kind() == reflect.Slice && gotype.ShapeOf(gotype.Indirect(t.Elem())) == gotype.Struct
}

func membersOf(data any) ([]value.Member, error) {
	return value.Members(gotype.Indirect(reflect.TypeOf(data).Elem()))
}

func (structsRepresentation) Schema(data any) (schema.Schema, bool) {
	members, err := membersOf(data)
	return schema.New(value.MemberFields(members)...), err == nil
}

func (r structsRepresentation) Columns(data any) []string {
	s, _ := r.Schema(data)
	return s.Names()
}

func (structsRepresentation) ToRows(data any) (Rows, error) {
	members, err := membersOf(data)
	if err != nil {
		return Rows{}, err
	}
	slice, fields := reflect.ValueOf(data), value.MemberFields(members)
	rows := Rows{Columns: schema.Names(fields), Values: make([][]any, slice.Len())}
	for row := range rows.Values {
		rows.Values[row] = make([]any, len(members))
		for i := range members {
			if rows.Values[row][i], err = value.MemberValue(slice.Index(row), &members[i]); err != nil {
				return Rows{}, misfit(row, members[i].Name, rows.Values[row][i], err)
			}
		}
	}
	for i, member := range members {
		if member.Open() {
			fields[i] = value.Retype(member.Field, rows.column(i), member.Least)
		}
	}
	rows.Schema = schema.New(fields...)
	return rows, nil
}

// FromRows makes a struct type for the columns, with fields named C1, C2 and so on.
func (structsRepresentation) FromRows(rows Rows) (any, error) {
	var fields []reflect.StructField
	for i, column := range rows.fields() {
		form := value.GoForm(column.Type.Kind)
		if !column.NotNull && !gotype.CanBeNull(form) {
			form = reflect.PointerTo(form)
		}
		tag := fmt.Sprintf("weft:%q", fmt.Sprintf("'%s',type=%s", column.Name, column.Type))
		fields = append(fields, reflect.StructField{Name: fmt.Sprint("C", i+1), Type: form, Tag: reflect.StructTag(tag)})
	}
	return fillStructs(reflect.SliceOf(reflect.StructOf(fields)), rows, true) // times that no unit holds become text
}

// FromRowsLike keeps the struct type when it has the same columns, and can hold them.
func (r structsRepresentation) FromRowsLike(data any, rows Rows) (any, error) {
	own := r.Columns(data)
	if len(own) == len(rows.Columns) && !slices.Contains(schema.Match(own, rows.Columns), -1) {
		if filled, err := fillStructs(reflect.TypeOf(data), rows, false); err == nil {
			return filled, nil
		}
	}
	return nil, errors.ErrUnsupported
}

func fillStructs(sliceType reflect.Type, rows Rows, reconcile bool) (any, error) {
	slice := reflect.MakeSlice(sliceType, rows.Len(), rows.Len())
	if rows.Len() == 0 && len(rows.Columns) == 0 {
		return slice.Interface(), nil
	}
	members, err := value.Members(gotype.Indirect(sliceType.Elem()))
	if err != nil {
		return nil, err
	}
	aligned, err := value.AlignMembers(rows.Columns, members)
	if err != nil {
		return nil, err
	}
	for row, values := range rows.Values {
		if slice.Index(row).Kind() == reflect.Pointer {
			slice.Index(row).Set(reflect.New(gotype.Indirect(sliceType.Elem())))
		}
		for i, from := range aligned.From {
			v := aligned.Fill[i]
			if from >= 0 {
				v = values[from]
			}
			if err := (value.Rules{Reconcile: reconcile, DropExtra: true}).SetMember(slice.Index(row), &members[i], v); err != nil {
				return nil, misfit(row, members[i].Name, v, err)
			}
		}
	}
	return slice.Interface(), nil
}

// Filter copies whole structs, so fields that are no columns stay too.
func (structsRepresentation) Filter(data any, keep Condition) (any, error) {
	members, err := membersOf(data)
	if err != nil {
		return nil, err
	}
	slice := reflect.ValueOf(data)
	member := &members[slices.IndexFunc(members, func(m value.Member) bool { return m.Name == keep.Column })]
	positions, err := keep.Positions(slice.Len(), func(row int) (any, error) { return value.MemberValue(slice.Index(row), member) })
	return takeSlice(slice, positions).Interface(), err
}

func takeSlice(slice reflect.Value, positions []int) reflect.Value {
	taken := reflect.MakeSlice(slice.Type(), len(positions), len(positions))
	for i, at := range positions {
		taken.Index(i).Set(slice.Index(at))
	}
	return taken
}

func (structsRepresentation) Concat(data []any) (any, error) { return concatSlices(data) }
