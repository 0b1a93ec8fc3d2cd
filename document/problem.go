package document

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Problem is one thing that is wrong with a document.
type Problem struct {
	Line    int    // 0 when unknown
	Path    string // as in "processors[1].column"; empty for the whole document
	Message string
}

// Error lists everything that is wrong with one document.
type Error struct {
	File     string
	Problems []Problem
}

// NewError returns an [*Error] with the problems in line order, or nil if there are none.
func NewError(file string, problems ...Problem) error {
	if len(problems) == 0 {
		return nil
	}
	slices.SortStableFunc(problems, func(a, b Problem) int { return cmp.Compare(a.Line, b.Line) })
	return &Error{File: file, Problems: problems}
}

// Error returns one line for each problem.
func (e *Error) Error() string {
	lines := make([]string, len(e.Problems))
	for i, p := range e.Problems {
		place := e.File
		if p.Line > 0 {
			place = strings.TrimPrefix(fmt.Sprintf("%s, line %d", place, p.Line), ", ")
		}
		parts := slices.DeleteFunc([]string{place, p.Path, p.Message}, func(part string) bool { return part == "" })
		lines[i] = strings.Join(parts, ": ")
	}
	return strings.Join(lines, "\n")
}

// maxProblems is more than anyone mends at once. Aliases can repeat one without end.
const maxProblems = 1000

// problemList gathers distinct problems until it is full.
type problemList struct {
	problems []Problem
	found    int // with repeats
}

func (l *problemList) full() bool { return l.found > maxProblems }

func (l *problemList) add(line int, path, format string, args ...any) {
	if l.full() {
		return
	}
	problem := Problem{Line: line, Path: path, Message: fmt.Sprintf(format, args...)}
	if l.found++; l.full() {
		problem = Problem{Line: line, Message: "there are too many mistakes to list them all"}
	}
	if !slices.Contains(l.problems, problem) {
		l.problems = append(l.problems, problem)
	}
}
