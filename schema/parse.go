package schema

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// ParseType reads a type as [Type.String] spells it, in any letter case.
func ParseType(text string) (Type, error) {
	p := typeParser{rest: text}
	t := p.typ(0)
	if extra := strings.TrimSpace(p.rest); extra != "" {
		p.fail("unexpected %q", extra)
	}
	if p.err != nil {
		return Type{}, fmt.Errorf("type %q: %w", text, p.err)
	}
	return t, nil
}

// typeParser keeps its first error and then consumes nothing more.
type typeParser struct {
	rest string
	err  error
}

func (p *typeParser) fail(format string, args ...any) {
	if p.err == nil {
		p.err, p.rest = fmt.Errorf(format, args...), ""
	}
}

func (p *typeParser) accept(token string) (found bool) {
	p.rest, found = strings.CutPrefix(strings.TrimSpace(p.rest), token)
	return found
}

func (p *typeParser) expect(token, example string) {
	if !p.accept(token) {
		p.fail("missing %q, as in %s", token, example)
	}
}

func (p *typeParser) word() string {
	p.rest = strings.TrimSpace(p.rest)
	end := strings.IndexFunc(p.rest, endsWord)
	if end < 0 {
		end = len(p.rest)
	}
	word := p.rest[:end]
	p.rest = p.rest[end:]
	return word
}

// otherNames holds what other tools call a type. Each means different things in
// different tools, so none is taken without asking.
var otherNames = map[string]string{
	"int": "int64", "integer": "int64", "bigint": "int64", "long": "int64", "boolean": "bool",
	"float": "float64", "double": "float64", "real": "float64", "numeric": "decimal(12,2)", "number": "float64",
	"text": "string", "str": "string", "varchar": "string", "utf8": "string", "binary": "bytes", "blob": "bytes",
}

func (p *typeParser) typ(depth int) Type {
	if depth > MaxDepth {
		p.fail("nested more than %d deep", MaxDepth)
	}
	name := p.word()
	at := slices.Index(kindNames[:Foreign], strings.ToLower(name))
	if meant := otherNames[strings.ToLower(name)]; meant != "" {
		p.fail("%q is not a type; did you mean %s?", name, meant)
	}
	if at < 0 {
		p.fail("%q is not one of %s", name, strings.Join(kindNames[:Any], ", "))
		return Type{}
	}
	switch kind := Kind(at); {
	case kind == Decimal:
		return p.decimal()
	case kind == Struct:
		return p.structure(depth)
	case kind.IsNested() || kind == Union:
		return p.container(kind, depth)
	case kind.HasUnit() && p.accept("("):
		unit := slices.Index(unitNames, strings.ToLower(p.word()))
		if unit < 0 {
			p.fail("the unit is one of %s", strings.Join(unitNames, ", "))
		}
		p.expect(")", "timestamp(ns)")
		return Type{Kind: kind, Unit: Second + Unit(unit)}
	default:
		return kind.Type()
	}
}

func (p *typeParser) decimal() Type {
	const example = "decimal(12,2)"
	p.expect("(", example)
	precision, badPrecision := strconv.Atoi(p.word())
	p.expect(",", example)
	scale, badScale := strconv.Atoi(p.word())
	p.expect(")", example)
	if badPrecision != nil || badScale != nil || precision < 1 || precision > MaxPrecision || scale > precision {
		p.fail("the precision is 1 to %d and the scale at most the precision", MaxPrecision)
	}
	return DecimalOf(precision, scale)
}

func (p *typeParser) container(kind Kind, depth int) Type {
	const example = "list<string> or map<string,int64>"
	p.expect("<", example)
	members := []Type{p.typ(depth + 1)}
	for p.accept(",") {
		members = append(members, p.typ(depth+1))
	}
	p.expect(">", example)
	switch {
	case kind == Union:
		return UnionOf(members...)
	case kind == List && len(members) == 1:
		return ListOf(members[0])
	case kind == Map && len(members) == 2:
		return MapOf(members[0], members[1])
	}
	p.fail("a list takes one type and a map two, as in %s", example)
	return Type{}
}

func (p *typeParser) structure(depth int) Type {
	const example = `struct<id: int64, "full name": string>`
	p.expect("<", example)
	var fields []Field
	seen := map[string]bool{}
	for more := true; more; more = p.accept(",") {
		name := p.fieldName()
		if seen[name] {
			p.fail("the field %q appears twice", name)
		}
		seen[name] = true
		p.expect(":", example)
		fields = append(fields, Field{Name: name, Type: p.typ(depth + 1)})
	}
	p.expect(">", example)
	return StructOf(fields...)
}

func (p *typeParser) fieldName() string {
	p.rest = strings.TrimSpace(p.rest)
	quoted, err := strconv.QuotedPrefix(p.rest)
	if err != nil {
		return p.word()
	}
	p.rest = p.rest[len(quoted):]
	name, _ := strconv.Unquote(quoted) // QuotedPrefix has checked it
	return name
}
