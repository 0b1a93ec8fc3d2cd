package cli

import (
	"encoding/csv"
	"fmt"
	"strings"

	"github.com/weft-data/weft/document"
)

// processors returns the shaping and the contract in their fixed order.
func (t *translator) processors() ([]document.Node, error) {
	renames, err := pairs("rename", t.flags.take("rename"))
	if err != nil {
		return nil, err
	}
	types, err := pairs("type", t.flags.take("type"))
	if err != nil {
		return nil, err
	}
	var list []document.Node
	add := func(typ string, fill func(*section)) {
		s := t.component(fmt.Sprintf("processors[%d]", len(list)), typ, t.validator.Processors)
		if fill(s); len(s.Items) > 1 { // something beside its type
			list = append(list, s.Node)
		}
	}
	add("normalize", func(s *section) { s.move("flatten", "snake-case") })
	if renames.Items != nil {
		add("rename_columns", func(s *section) { s.put("rename", "mapping", renames) })
	}
	if t.flags.has("schema") {
		add("conform", func(s *section) {
			s.move("schema", "conform:mode", "extra")
			if types.Items != nil {
				s.put("type", "types", types)
			}
		})
	} else if types.Items != nil {
		add("conform", func(s *section) {
			s.put("type", "types", types)
			s.move("conform:mode")
		})
	}
	for _, condition := range t.flags.take("where") {
		add("filter", func(s *section) { s.put("where", "where", document.Of(condition)) })
	}
	add("select_columns", func(s *section) { s.moveNames("select", "columns") })
	add("limit", func(s *section) { s.move("limit:rows") })
	return list, nil
}

// moveNames is move for a flag that takes names between commas. A name with a
// comma or outer spaces goes in double quotes.
func (s *section) moveNames(flag, key string) {
	if s.flagAt[s.path+"."+key] = flag; !s.flags.has(flag) || !s.takes(key) {
		return
	}
	var names []string
	for _, text := range s.flags.take(flag) {
		reader := csv.NewReader(strings.NewReader(text))
		reader.LazyQuotes, reader.TrimLeadingSpace = true, true
		split, err := reader.Read()
		if err != nil || strings.Contains(text, "\n") {
			split = []string{text}
		}
		for _, name := range split {
			if !strings.Contains(text, `"`+name+`"`) {
				name = strings.TrimSpace(name)
			}
			names = append(names, name)
		}
	}
	s.put(flag, key, document.Of(names))
}

// pairs reads NAME=VALUE pairs, several of which may stand between commas.
func pairs(flag string, given []string) (document.Node, error) {
	var mapping document.Node
	for _, text := range given {
		for _, pair := range splitPairs(text) {
			at := strings.LastIndex(pair, "=")
			if at <= 0 {
				return mapping, usageError("--%s: %q is not a name, then =, then a value", flag, pair)
			}
			name, value := strings.TrimSpace(pair[:at]), strings.TrimSpace(pair[at+1:])
			if mapping.Has(name) {
				return mapping, usageError("--%s: %q is given twice", flag, name)
			}
			mapping = mapping.With(name, document.Of(value))
		}
	}
	return mapping, nil
}

// splitPairs splits only at commas with an = on either side, so that a name or a
// type such as decimal(12,2) may hold one.
func splitPairs(text string) []string {
	var list []string
	for part := range strings.SplitSeq(text, ",") {
		if last := len(list) - 1; last >= 0 && (!strings.Contains(part, "=") || !strings.Contains(list[last], "=")) {
			list[last] += "," + part
		} else {
			list = append(list, part)
		}
	}
	return list
}
