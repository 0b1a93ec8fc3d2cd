package schema

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// members lists a struct's columns. As in Go, a field hides those of the same
// name that lie deeper in embedded structs.
func (outer goTypes) members(t reflect.Type) ([]Member, error) {
	all, err := outer.flatten(t)
	if err != nil {
		return nil, err
	}
	depth := map[string]int{}
	for _, m := range all {
		depth[m.Name] = min(cmp.Or(depth[m.Name], len(m.Index)), len(m.Index))
	}
	all = slices.DeleteFunc(all, func(m Member) bool { return len(m.Index) > depth[m.Name] })
	for _, m := range all {
		if depth[m.Name] == 0 {
			return nil, fmt.Errorf("two fields name the column %q", m.Name)
		}
		depth[m.Name] = 0
	}
	if len(all) == 0 {
		return nil, errors.New("the struct has no exported fields")
	}
	return all, nil
}

func (outer goTypes) flatten(t reflect.Type) ([]Member, error) {
	var all []Member
	for field := range t.Fields() {
		members, err := append(outer, t).field(field)
		if err != nil {
			return nil, fmt.Errorf("field %s: %w", field.Name, err)
		}
		for _, m := range members {
			m.Index = slices.Concat(field.Index, m.Index)
			all = append(all, m)
		}
	}
	return all, nil
}

func (outer goTypes) field(field reflect.StructField) ([]Member, error) {
	tag, held := field.Tag.Get("weft"), field.Type
	if held.Kind() == reflect.Pointer {
		held = held.Elem()
	}
	switch {
	case tag == "-":
		return nil, nil
	case field.Anonymous && tag == "" && ShapeOf(held) == StructShape:
		return outer.embedded(field, held)
	case !field.IsExported() && tag != "":
		return nil, errors.New("it has a tag but is not exported")
	case !field.IsExported():
		return nil, nil
	}
	name, options := splitTag(tag, field.Name)
	m, untyped := outer.member(name, field.Type)
	for _, option := range splitOptions(options) {
		if err := m.set(option); err != nil {
			return nil, err
		}
	}
	if untyped != nil && (!m.Typed || m.Type.Kind != JSON) {
		return nil, untyped
	}
	return []Member{m}, nil
}

func (outer goTypes) embedded(field reflect.StructField, held reflect.Type) ([]Member, error) {
	if slices.Contains(outer, held) {
		return nil, nil // all its fields are hidden
	}
	members, err := outer.flatten(held)
	if field.Type == held || len(members) == 0 {
		return members, err
	}
	if !field.IsExported() {
		return nil, errors.New("an embedded pointer to an unexported struct cannot be filled: embed it by value")
	}
	for i := range members {
		members[i].NotNull = false
	}
	return members, err
}

// splitTag takes the name up to the first comma or, in single quotes, as it stands.
func splitTag(tag, fieldName string) (name, options string) {
	if quoted, ok := strings.CutPrefix(tag, "'"); ok {
		if name, options, ok = strings.Cut(quoted+",", "',"); ok {
			return name, strings.TrimSuffix(options, ",")
		}
	}
	name, options, _ = strings.Cut(tag, ",")
	return cmp.Or(name, fieldName), options
}

// splitOptions keeps the commas inside a value, as in decimal(12,2) or "%b %d, %Y".
func splitOptions(text string) []string {
	var options []string
	for piece := range strings.SplitSeq(text, ",") {
		key, _, _ := strings.Cut(strings.TrimSpace(piece), "=")
		known := slices.Contains([]string{"type", "format", "tz", "default", "truncate", "optional"}, key)
		if last := len(options) - 1; !known && last >= 0 && takesCommas(options[last]) {
			options[last] += "," + piece
		} else if piece != "" {
			options = append(options, strings.TrimLeft(piece, " "))
		}
	}
	return options
}

func takesCommas(option string) bool {
	key, text, _ := strings.Cut(option, "=")
	unclosed := strings.Count(text, "(")+strings.Count(text, "<") > strings.Count(text, ")")+strings.Count(text, ">")
	return key == "format" || key == "default" || key == "type" && unclosed
}

func (m *Member) set(option string) (err error) {
	switch key, text, valued := strings.Cut(option, "="); {
	case option == "truncate":
		m.Truncate = true
	case option == "optional":
		m.Optional = true
		if m.NotNull {
			err = errors.New("an optional field must be able to hold null: make it a pointer, or give it default=")
		}
	case valued && key == "type":
		m.Type, err = ParseType(text)
		m.Least, m.Typed = m.Type, true
	case valued && key == "format":
		m.Format, m.OrISO = text, true // a struct reads back what it wrote
	case valued && key == "tz":
		m.Zone = text
	case valued && key == "default":
		m.Default, m.Optional = text, true
	default:
		err = fmt.Errorf("the tag option %q is not one of type=, format=, tz=, default=, truncate, optional", option)
	}
	return err
}
