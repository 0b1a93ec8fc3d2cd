package sqldb

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Syntax is how a database quotes names, and what it does not read as code.
type Syntax struct {
	NameQuote string
	// Placeholder is followed by the argument's number if Numbered.
	Placeholder string
	Numbered    bool
	// Inert matches, at the start of its input, a string, a quoted name or a
	// comment to the end of the line.
	Inert          *regexp.Regexp
	NestedComments bool
	DollarQuotes   bool
	// TimeBound, if set, wraps the placeholder of a window's time, in place of %s.
	TimeBound string
}

// Quote returns a name as SQL, whatever characters it holds.
func (s Syntax) Quote(name string) string {
	return s.NameQuote + strings.ReplaceAll(name, s.NameQuote, s.NameQuote+s.NameQuote) + s.NameQuote
}

// Name returns a table's name as SQL.
func (s Syntax) Name(name Name) string {
	if name.Schema == "" {
		return s.Quote(name.Table)
	}
	return s.Quote(name.Schema) + "." + s.Quote(name.Table)
}

// List returns the columns' names as SQL, separated by commas.
func (s Syntax) List(columns []Column) string { return s.each(columns, "%s", ", ") }

// each joins one copy of pattern for each column, with its name in place of %s.
func (s Syntax) each(columns []Column, pattern, separator string) string {
	parts := make([]string, len(columns))
	for i, column := range columns {
		parts[i] = wrap(pattern, s.Quote(column.Name))
	}
	return strings.Join(parts, separator)
}

func wrap(pattern, operand string) string { return strings.ReplaceAll(pattern, "%s", operand) }

func (s Syntax) placeholder(n int) string {
	if s.Numbered {
		return s.Placeholder + strconv.Itoa(n)
	}
	return s.Placeholder
}

var (
	wordPattern      = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\pL\pN_][\pL\pN_$]*`) })
	parameterPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^:[\pL_][\pL\pN_]*`) })
	dollarPattern    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\$([\pL_][\pL\pN_]*)?\$`) })
)

// Tokens splits SQL into words, :names, strings, quoted names, comments and
// single bytes. Joined, they give the text back.
func (s Syntax) Tokens(text string) []string {
	var tokens []string
	for text != "" {
		n := s.tokenLength(text)
		tokens, text = append(tokens, text[:n]), text[n:]
	}
	return tokens
}

func (s Syntax) tokenLength(text string) int {
	if strings.HasPrefix(text, "/*") {
		return s.commentLength(text)
	}
	if strings.HasPrefix(text, "::") {
		return 2
	}
	if tag := dollarPattern().FindString(text); s.DollarQuotes && tag != "" {
		_, rest, _ := strings.Cut(text[len(tag):], tag)
		return len(text) - len(rest)
	}
	for _, pattern := range []*regexp.Regexp{s.Inert, parameterPattern(), wordPattern()} {
		if token := pattern.FindString(text); token != "" {
			return len(token)
		}
	}
	return 1
}

func (s Syntax) commentLength(text string) int {
	depth := 1
	for i := 2; i+1 < len(text); i++ {
		switch pair := text[i : i+2]; {
		case pair == "/*" && s.NestedComments:
			depth, i = depth+1, i+1
		case pair == "*/":
			if depth, i = depth-1, i+1; depth == 0 {
				return i + 1
			}
		}
	}
	return len(text)
}

// Code returns the positions of the tokens that are neither space nor comment.
func Code(tokens []string) []int {
	var code []int
	for i, token := range tokens {
		isComment := token[0] == '#' || strings.HasPrefix(token, "--") || strings.HasPrefix(token, "/*")
		if !isComment && strings.TrimSpace(token) != "" {
			code = append(code, i)
		}
	}
	return code
}

// bind replaces each :name by a placeholder, and returns the arguments' names.
// times names those that are a window's times.
// A colon straight after an operand is a slice, as in a[low:high].
func (s Syntax) bind(query string, times ...string) (text string, arguments []string) {
	var out strings.Builder
	numbers := map[string]int{}
	previous := ""
	for _, token := range s.Tokens(query) {
		if !parameterPattern().MatchString(token) || wordPattern().MatchString(previous) {
			out.WriteString(token)
		} else {
			if numbers[token] == 0 || !s.Numbered {
				arguments = append(arguments, token[1:])
				numbers[token] = len(arguments)
			}
			placeholder := s.placeholder(numbers[token])
			if s.TimeBound != "" && slices.Contains(times, token[1:]) {
				placeholder = wrap(s.TimeBound, placeholder)
			}
			out.WriteString(placeholder)
		}
		previous = token
	}
	return out.String(), arguments
}
