package marshal

import (
	"reflect"
	"sync"

	"github.com/weft-data/weft/internal/gotype"
	"github.com/weft-data/weft/schema"
)

// Detach gives a settable value its own copy of all that it refers to through exported
// fields, so that it survives an iterator that reuses its row.
func Detach(v reflect.Value) { new(detacher).detach(v, 0) }

// Refers reports whether [Detach] has anything to do for values of a type.
func Refers(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return Refers(t.Elem())
	case reflect.Struct:
		return len(referringFields(t)) > 0
	}
	return gotype.CanBeNull(t)
}

var referringCache sync.Map // a struct type to []int

func referringFields(t reflect.Type) (positions []int) {
	if known, ok := referringCache.Load(t); ok {
		return known.([]int)
	}
	for field := range t.Fields() {
		if (field.IsExported() || field.Anonymous) && field.Tag.Get("weft") != "-" && Refers(field.Type) {
			positions = append(positions, field.Index[0])
		}
	}
	referringCache.Store(t, positions)
	return positions
}

// detacher gives up at the first value that is too deep, which encoding refuses anyway.
type detacher struct{ gaveUp bool }

func (d *detacher) detach(v reflect.Value, depth int) {
	if v.Kind() == reflect.Struct {
		for _, i := range referringFields(v.Type()) {
			d.detach(v.Field(i), depth)
		}
		return
	}
	if d.gaveUp = d.gaveUp || depth > 2*schema.MaxDepth; d.gaveUp || !v.CanSet() || v.IsZero() { // an interface adds a level
		return
	}
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(d.detached(v.Elem(), depth).Addr())
	case reflect.Interface:
		if Refers(v.Elem().Type()) {
			v.Set(d.detached(v.Elem(), depth))
		}
	case reflect.Slice:
		v.Set(reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()), v))
		fallthrough
	case reflect.Array:
		if Refers(v.Type().Elem()) {
			for i := range v.Len() {
				d.detach(v.Index(i), depth+1)
			}
		}
	case reflect.Map:
		copied := reflect.MakeMapWithSize(v.Type(), v.Len())
		for key, element := range v.Seq2() {
			copied.SetMapIndex(key, d.detached(element, depth))
		}
		v.Set(copied)
	}
}

func (d *detacher) detached(v reflect.Value, depth int) reflect.Value {
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	d.detach(copied, depth+1)
	return copied
}
