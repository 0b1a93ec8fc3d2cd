package process

import (
	"errors"
	"slices"
	"strconv"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser"
)

// condition is a parsed filter: "and", "or" or "not" over its parts, or a test
// of its left operand against the right ones.
type condition struct {
	op    string
	parts []condition
	left  operand
	right []operand
}

var (
	comparisons = []string{"==", "!=", "<", "<=", ">", ">="}
	mirrored    = map[string]string{"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
	textTests   = []string{"startsWith", "endsWith", "contains", "matches"}

	errSyntax = errors.New("expected tests such as a >= 1, b = 'text', c IS NULL, d IN (1, 2) or e LIKE 'x%', joined by AND, OR and NOT")
)

func parseCondition(text string) (condition, error) {
	source, operands, err := rewrite(text)
	if err != nil {
		return condition{}, err
	}
	tree, err := parser.Parse(source)
	if err != nil {
		return condition{}, errSyntax // the parser's own message speaks of the rewritten text
	}
	reader := treeReader{operands: operands}
	root := reader.condition(tree.Node)
	return root, reader.err
}

// treeReader keeps the part of the parser's language that a filter has.
type treeReader struct {
	operands []operand
	err      error
}

func (r *treeReader) condition(node ast.Node) condition {
	switch node := node.(type) {
	case *ast.UnaryNode:
		return condition{op: "not", parts: []condition{r.condition(node.Node)}}
	case *ast.BinaryNode:
		return r.binary(node)
	}
	return comparison(r.operand(node), "==", operand{boolOperand, "true"})
}

func (r *treeReader) binary(node *ast.BinaryNode) condition {
	switch op := node.Operator; {
	case op == "and" || op == "&&":
		return condition{op: "and", parts: []condition{r.condition(node.Left), r.condition(node.Right)}}
	case op == "or":
		return condition{op: op, parts: []condition{r.condition(node.Left), r.condition(node.Right)}}
	case op == "in":
		return r.membership(r.operand(node.Left), node.Right)
	case slices.Contains(comparisons, op):
		return comparison(r.operand(node.Left), op, r.operand(node.Right))
	case slices.Contains(textTests, op):
		return condition{op: op, left: r.operand(node.Left), right: []operand{r.operand(node.Right)}}
	}
	r.err = errSyntax
	return condition{}
}

// comparison puts the column on the left, and reads "== null" as a null test.
func comparison(left operand, op string, right operand) condition {
	if !left.mayBeColumn() || left.kind == quotedOperand && right.kind == columnOperand {
		left, op, right = right, mirrored[op], left
	}
	switch {
	case right.kind == nullOperand && op == "==":
		return condition{op: "is null", left: left}
	case right.kind == nullOperand && op == "!=":
		return condition{op: "not", parts: []condition{{op: "is null", left: left}}}
	}
	return condition{op: op, left: left, right: []operand{right}}
}

func (r *treeReader) membership(left operand, set ast.Node) condition {
	if span, ok := set.(*ast.BinaryNode); ok && span.Operator == ".." {
		low, high := comparison(left, ">=", r.operand(span.Left)), comparison(left, "<=", r.operand(span.Right))
		return condition{op: "and", parts: []condition{low, high}}
	}
	list, ok := set.(*ast.ArrayNode)
	if !ok {
		r.err = errors.New("IN takes a list, as in d IN (1, 2), and BETWEEN two values, as in d BETWEEN 1 AND 2")
		return condition{}
	}
	c := condition{op: "in", left: left}
	for _, node := range list.Nodes {
		c.right = append(c.right, r.operand(node))
	}
	return c
}

func (r *treeReader) operand(node ast.Node) operand {
	if name, ok := node.(*ast.IdentifierNode); ok {
		if at, err := strconv.Atoi(name.Value[1:]); err == nil {
			return r.operands[at]
		}
	}
	r.err = errSyntax
	return operand{}
}

func (o operand) mayBeColumn() bool { return o.kind == columnOperand || o.kind == quotedOperand }

// tests lists the conditions that have no parts.
func (c condition) tests() []condition {
	if len(c.parts) == 0 {
		return []condition{c}
	}
	var tests []condition
	for _, part := range c.parts {
		tests = append(tests, part.tests()...)
	}
	return tests
}
