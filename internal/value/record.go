package value

import "slices"

// Record is a row, or the value of a struct column: named values in order.
// Records may share their Names.
type Record struct {
	Names  []string
	Values []any
}

// Get returns the value with the given name, or nil if there is none.
func (r Record) Get(name string) any {
	if at := slices.Index(r.Names, name); 0 <= at && at < len(r.Values) {
		return r.Values[at]
	}
	return nil
}

// Map returns the record as a Go map, with nested records as Go maps too.
func (r Record) Map() map[string]any {
	plain := make(map[string]any, len(r.Names))
	for i, name := range r.Names {
		plain[name] = Plain(r.Values[i])
	}
	return plain
}

func (r Record) String() string { return Text(r) }

// MarshalJSON returns an object with its keys in order.
func (r Record) MarshalJSON() ([]byte, error) { return marshalJSON(r) }

func (r Record) entries() Map {
	entries := make(Map, len(r.Names))
	for i, name := range r.Names {
		entries[i] = Entry{name, r.Values[i]}
	}
	return entries
}

// Map is the value of a map column: its entries in order.
type Map []Entry

// Entry is one key of a [Map] with its value.
type Entry struct{ Key, Value any }

func (m Map) String() string { return Text(m) }

// MarshalJSON returns an object whose keys are the entries' keys as text.
func (m Map) MarshalJSON() ([]byte, error) { return marshalJSON(m) }

// record returns the entries under their keys as text.
func (m Map) record() Record {
	r := Record{make([]string, len(m)), make([]any, len(m))}
	for i, entry := range m {
		r.Names[i], r.Values[i] = Text(entry.Key), entry.Value
	}
	return r
}

// Plain returns v with its records, and its maps that have distinct strings for
// keys, as map[string]any.
func Plain(v any) any {
	switch v := v.(type) {
	case Record:
		return v.Map()
	case Map:
		if !slices.ContainsFunc(v, func(e Entry) bool { _, text := e.Key.(string); return !text }) {
			if plain := v.record().Map(); len(plain) == len(v) {
				return plain
			}
		}
	case []any:
		plain := make([]any, len(v))
		for i, element := range v {
			plain[i] = Plain(element)
		}
		return plain
	}
	return v
}

// Unioner lines up records whose names differ, in order of first appearance.
// The zero Unioner is ready for use.
type Unioner struct {
	Names []string
	at    map[string]int
}

// Place returns the position of a name, adding it if it is new. guess is tried first.
func (u *Unioner) Place(name string, guess int) int {
	if guess < len(u.Names) && u.Names[guess] == name {
		return guess
	}
	at, known := u.at[name]
	if !known {
		if u.at == nil {
			u.at = map[string]int{}
		}
		at, u.at[name] = len(u.Names), len(u.Names)
		u.Names = append(u.Names, name)
	}
	return at
}

// Add notes a record's names.
func (u *Unioner) Add(names []string) {
	for i, name := range names {
		u.Place(name, i)
	}
}

// AddKeys notes a map's keys. New ones go in the order of their names.
func (u *Unioner) AddKeys(m map[string]any) {
	var fresh []string
	for name := range m {
		if _, known := u.at[name]; !known {
			fresh = append(fresh, name)
		}
	}
	slices.Sort(fresh)
	u.Add(fresh)
}

// Spread returns the values of a record that was added, one for each of Names.
func (u *Unioner) Spread(r Record) []any {
	if slices.Equal(r.Names, u.Names) {
		return r.Values
	}
	values := make([]any, len(u.Names))
	for i, name := range r.Names {
		values[u.Place(name, i)] = r.Values[i]
	}
	return values
}
