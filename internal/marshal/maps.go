package marshal

import (
	"slices"

	"github.com/weft-data/weft/internal/parallel"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/schema"
)

// FromMaps encodes Go maps where they lie. Its columns are those that table.Infer
// finds, and all are nullable.
func FromMaps(maps []map[string]any, threads int) (*Table, error) {
	const surveyRows = 1 << 14
	parts := slices.Collect(slices.Chunk(maps, surveyRows))
	surveys := make([]keySurvey, len(parts))
	if err := parallel.Each(threads, len(parts), func(i int) error {
		surveys[i].addAll(parts[i])
		return nil
	}); err != nil {
		return nil, err
	}
	var all keySurvey
	for _, part := range surveys {
		all.union.Add(part.union.Names)
		all.grow()
		for i, name := range part.union.Names {
			all.kinds[all.union.Place(name, i)].merge(part.kinds[i])
		}
	}
	if err := value.CheckNames(all.union.Names); err != nil {
		return nil, err
	}
	columns := make([]column, len(all.kinds))
	err := parallel.Each(min(threads, len(parts)), len(columns), func(i int) error {
		name, c := all.union.Names[i], &columns[i]
		c.loose = func(row int) any { return maps[row][name] }
		c.value = func(row int) (any, error) { return value.Normalize(maps[row][name]) }
		if c.field = (schema.Field{Name: name, Type: schema.Kind(all.kinds[i]).Type()}); all.kinds[i] == undecided {
			c.field = streamField(c.retype(count(len(maps)), schema.Null.Type()))
		}
		return nil
	})
	return newTable(len(maps), columns, exact), err
}

// keySurvey is the keys of some maps, and what a glance at their values tells.
type keySurvey struct {
	union value.Unioner
	kinds []onlyKind
}

func (s *keySurvey) grow() {
	s.kinds = append(s.kinds, make([]onlyKind, len(s.union.Names)-len(s.kinds))...)
}

func (s *keySurvey) addAll(maps []map[string]any) {
	for _, m := range maps {
		if len(m) < len(s.kinds)/2 || !s.addKnown(m) {
			s.union.AddKeys(m)
			s.grow()
			for name, v := range m {
				s.kinds[s.union.Place(name, 0)].merge(kindOf(v))
			}
		}
	}
}

// addKnown reports whether the map has only keys that were met before. Looking
// those up is quicker than ranging over it.
func (s *keySurvey) addKnown(m map[string]any) bool {
	found := 0
	for i, name := range s.union.Names {
		if v, ok := m[name]; ok {
			s.kinds[i].merge(kindOf(v))
			found++
		}
	}
	return found == len(m)
}

// onlyKind is the one kind of a column's values, if that alone gives its type.
type onlyKind schema.Kind

const undecided = onlyKind(schema.Any)

func kindOf(v any) onlyKind {
	if _, ok := v.(int); ok {
		return onlyKind(schema.Int64)
	}
	if kind := value.KindOf(v); kind < schema.Decimal || kind == schema.String || kind == schema.Date || kind == schema.UUID {
		return onlyKind(kind)
	}
	return undecided
}

func (k *onlyKind) merge(other onlyKind) {
	switch null := onlyKind(schema.Null); {
	case *k == null:
		*k = other
	case *k != other && other != null:
		*k = undecided
	}
}
