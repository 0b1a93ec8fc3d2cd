package process

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// onText tests each value as CSV spells it.
func onText(c column, test func([]byte) bool) predicate {
	return onColumn(c, func(a arrow.Array) []truth {
		var text []byte
		format, truths := vector.Text(c.Type, a), make([]truth, a.Len())
		for row := range truths {
			if text = format(text[:0], row); test(text) {
				truths[row] = yes
			}
		}
		return truths
	})
}

func (b binder) bindTextTest(c column, op string, pattern operand) (predicate, error) {
	switch pattern.kind {
	case nullOperand:
		return neverKnown, nil
	case columnOperand:
		return nil, fmt.Errorf("the text to look for in column %q goes in quotes: '%s'", c.Name, pattern.text)
	}
	if op != "matches" {
		return onText(c, substringTest(op, pattern.text)), nil
	}
	test, err := likeTest(pattern.text)
	return onText(c, test), err
}

func substringTest(op, part string) func([]byte) bool {
	test, wanted := bytes.Contains, []byte(part)
	switch op {
	case "startsWith":
		test = bytes.HasPrefix
	case "endsWith":
		test = bytes.HasSuffix
	}
	return func(text []byte) bool { return test(text, wanted) }
}

// likeTest reads % as any text and _ as any one character, unless a backslash is before it.
func likeTest(pattern string) (func([]byte) bool, error) {
	if core := strings.Trim(pattern, "%"); !strings.ContainsAny(core, `%_\`) {
		switch pattern {
		case core + "%":
			return substringTest("startsWith", core), nil
		case "%" + core:
			return substringTest("endsWith", core), nil
		case "%" + core + "%":
			return substringTest("contains", core), nil
		}
	}
	translate := strings.NewReplacer(`\\%`, `%`, `\\_`, `_`, `\\\\`, `\\`, `%`, `.*`, `_`, `.`)
	compiled, err := regexp.Compile(`(?s)^` + translate.Replace(regexp.QuoteMeta(pattern)) + `$`)
	if err != nil {
		return nil, fmt.Errorf("the pattern %.80q: %w", pattern, err)
	}
	return compiled.Match, nil
}

// bindMembership looks a long list of literals up by their text, which is the
// same for equal values of one type, floats and JSON aside.
func (b binder) bindMembership(c column, members []operand) (predicate, error) {
	const shortList = 4
	kind := c.Type.Kind
	oneByOne := func(o operand) bool {
		return o.kind == nullOperand || b.isColumn(o) || kind == schema.String && o.kind != textOperand && o.kind != quotedOperand
	}
	if len(members) <= shortList || kind.IsFloat() || kind == schema.JSON || slices.ContainsFunc(members, oneByOne) {
		return b.bindAnyEqual(c, members)
	}
	set := make(map[string]bool, len(members))
	for _, member := range members {
		literal, err := readLiteral(c, member)
		if err != nil {
			return nil, err
		}
		if near, order, ok := vector.Nearest(c.Type, literal); ok && order == vector.Equal {
			set[value.Text(near)] = true
		}
	}
	return onText(c, func(text []byte) bool { return set[string(text)] }), nil
}

func (b binder) bindAnyEqual(c column, members []operand) (_ predicate, err error) {
	parts := make([]predicate, len(members))
	for i, member := range members {
		if parts[i], err = b.bindComparison(c, "==", member); err != nil {
			return nil, err
		}
	}
	return combination(no, parts), nil
}
