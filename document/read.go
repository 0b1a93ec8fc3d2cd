package document

import (
	"fmt"
	"io"
)

// Limits on a document.
const (
	maxBytes = 4 << 20
	maxDepth = 100
	// maxValues is over three times what a schema of the most columns needs. It
	// bounds what aliases expand to, and what a dense file costs in memory.
	maxValues = 500_000
)

func readAll(in io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(in, maxBytes+1))
	if err == nil && len(data) > maxBytes {
		err = NewError("", Problem{Message: fmt.Sprintf("the file is larger than the limit of %d MiB", maxBytes>>20)})
	}
	return data, err
}

// tree gathers the problems that are found while syntax is turned into nodes.
type tree struct {
	problemList
	values int
}

func (t *tree) fail(line int, format string, args ...any) { t.add(line, "", format, args...) }

// unique reports the keys that a mapping repeats.
func (t *tree) unique(mapping Node) {
	first := make(map[string]int, len(mapping.Items))
	for _, item := range mapping.Items {
		if line, repeated := first[item.Key]; repeated {
			t.fail(item.Line, "duplicate key %q: it is already on line %d", item.Key, line)
			continue
		}
		first[item.Key] = item.Line
	}
}

func (t *tree) finish(root Node) (Node, error) {
	if len(t.problems) == 0 && root.Kind != MappingKind {
		t.fail(root.Line, "the document must be a mapping of keys to values, but it is %s", root.describe())
	}
	if err := NewError("", t.problems...); err != nil {
		return Node{}, err
	}
	return root, nil
}

const (
	emptyDocument    = "the document is empty"
	severalDocuments = "a second document starts here, but a file holds only one"
	tooDeep          = "values are nested more than %d deep"
	tooMany          = "the document has more than the limit of %d values"
)
