package process

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// operand is a column or a literal in a condition, as it was typed.
type operand struct {
	kind operandKind
	text string
}

type operandKind uint8

const (
	nullOperand operandKind = iota
	columnOperand
	quotedOperand // in double quotes: a column if there is one, or else text
	textOperand
	numberOperand
	boolOperand
	plainOperand // text from a pipeline file, which does not say whether it was quoted
)

const (
	bareName     = `[\pL_$@][\pL\pN\pM_$@]*`
	doubleQuoted = `"(?:[^"]|"")*"`
	backQuoted   = "`(?:[^`]|``)*`"
	namePart     = `(?:` + bareName + `|` + doubleQuoted + `|` + backQuoted + `)`
)

// Classes of all letters take long to compile, so that waits for a run that needs them.
var (
	tokenPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:` +
			`(?P<typed>(?i:date|time|datetime|timestamp)\s+)?(?P<text>'(?:[^']|'')*')` +
			`|(?P<number>[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)(?P<glued>[-:/\pL_][-:/.+\pL\pN_]*)?` +
			`|(?P<name>` + namePart + `(?:\.` + namePart + `)*)` +
			`|[=!<>]=|<>|&&|\|\||[=!<>()\[\],])`)
	})
	namePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(namePart) })
)

// operators maps each spelling, in lower case, to that of the expression parser.
var operators = map[string]string{
	"=": "==", "==": "==", "<>": "!=", "!=": "!=", "<": "<", "<=": "<=", ">": ">", ">=": ">=",
	"and": "and", "&&": "and", "or": "or", "||": "or", "not": "not", "!": "not",
	"is": "is", "in": "in", "between": "between", "like": "matches", "contains": "contains",
	"startswith": "startsWith", "endswith": "endsWith", "(": "(", ")": ")", "[": "[", "]": "]", ",": ",",
}

// rewriter turns a condition in SQL's spellings into the expression parser's.
// Each operand becomes a numbered name, so that the parser neither rounds a
// number nor takes a column for one of its own words.
type rewriter struct {
	out      []string
	operands []operand
	open     []string // what closes each open bracket, or a NOT
	previous string   // the last operator, or "" after an operand
	between  bool     // the next AND belongs to a BETWEEN
}

// endOfNot closes the bracket that makes NOT cover a whole comparison, as in SQL.
const endOfNot = " )"

func rewrite(condition string) (string, []operand, error) {
	w := rewriter{previous: "("}
	for rest := strings.TrimSpace(condition); rest != ""; {
		match := tokenPattern().FindStringSubmatch(rest)
		if match == nil {
			return "", nil, unreadable(rest)
		}
		if err := w.token(match); err != nil {
			return "", nil, err
		}
		rest = strings.TrimSpace(rest[len(match[0]):])
	}
	if w.closeNots(); len(w.open) > 0 {
		return "", nil, errors.New("a bracket is not closed")
	}
	return strings.Join(w.out, " "), w.operands, nil
}

func unreadable(rest string) error {
	if strings.ContainsAny(rest[:1], "'\"`") {
		return fmt.Errorf("the quote at %.20q is not closed", rest)
	}
	return fmt.Errorf("cannot read %.20q: put text in 'single quotes', and a column's name that has signs in it in \"double quotes\"", rest)
}

func (w *rewriter) token(match []string) error {
	group := func(name string) string { return match[tokenPattern().SubexpIndex(name)] }
	word := strings.ToLower(match[0])
	switch name := group("name"); {
	case operators[word] != "":
		return w.operator(operators[word])
	case word == "null" || word == "nil":
		return w.operand(operand{nullOperand, word})
	case word == "true" || word == "false":
		return w.operand(operand{boolOperand, word})
	case group("glued") != "":
		return fmt.Errorf("%s is no number: put a date, a time or text in quotes, as in '%[1]s'", match[0])
	case group("number") != "":
		return w.operand(operand{numberOperand, match[0]})
	case name == "":
		return w.operand(operand{textOperand, unquote(group("text"))})
	case name[0] == '"' && namePattern().FindString(name) == name:
		return w.operand(operand{quotedOperand, unquote(name)})
	default:
		return w.operand(operand{columnOperand, namePattern().ReplaceAllStringFunc(name, unquote)})
	}
}

func unquote(text string) string {
	quote := text[:1]
	if !strings.ContainsAny(quote, "'\"`") {
		return text
	}
	return strings.ReplaceAll(text[1:len(text)-1], quote+quote, quote)
}

func (w *rewriter) operand(o operand) error {
	if w.previous == "" {
		return fmt.Errorf("an operator is missing before %q; a column's name that has spaces goes in \"double quotes\"", o.text)
	}
	if w.previous == "is" && o.kind != nullOperand {
		return errors.New("IS takes NULL or NOT NULL")
	}
	w.out = append(w.out, "_"+strconv.Itoa(len(w.operands)))
	w.operands, w.previous = append(w.operands, o), ""
	return nil
}

func (w *rewriter) operator(op string) error {
	previous, spelling := w.previous, op
	w.previous = op
	switch {
	case op == "is":
		spelling = "=="
	case op == "not" && previous == "is":
		w.out[len(w.out)-1], w.previous = "!=", "is"
		return nil
	case op == "not" && previous != "":
		spelling, w.open = "not (", append(w.open, endOfNot)
	case op == "between":
		spelling, w.between = "in", true
	case op == "and" && w.between:
		spelling, w.between = "..", false
	case op == "and" || op == "or":
		w.closeNots()
	case op == "[" || op == "(" && previous == "in":
		spelling, w.open = "[", append(w.open, "]")
	case op == "(":
		w.open = append(w.open, ")")
	case op == ")" || op == "]":
		if w.closeNots(); len(w.open) == 0 {
			return errors.New("a bracket is closed that was not opened")
		}
		spelling, w.previous = w.pop(), ""
	}
	w.out = append(w.out, spelling)
	return nil
}

func (w *rewriter) closeNots() {
	for len(w.open) > 0 && w.open[len(w.open)-1] == endOfNot {
		w.out = append(w.out, w.pop())
	}
}

func (w *rewriter) pop() string {
	last := w.open[len(w.open)-1]
	w.open = w.open[:len(w.open)-1]
	return last
}
