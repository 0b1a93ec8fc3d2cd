package table

import (
	"fmt"
	"slices"
	"strings"
	"sync"
)

// Registry is an ordered set of representations. The zero Registry is empty and
// ready for use, from several goroutines at once.
type Registry struct {
	mu    sync.RWMutex
	known []Representation
}

var standard = NewRegistry()

// NewRegistry returns a registry of the built-in rows, structs and columns.
func NewRegistry() *Registry {
	return &Registry{known: []Representation{rowsRepresentation{}, structsRepresentation{}, columnsRepresentation{}}}
}

// Register adds a representation to the registry that [From] uses. It is meant for
// a package's init function, and panics if the key is taken.
func Register(r Representation) {
	if err := standard.Register(r); err != nil {
		panic(err)
	}
}

// From binds data to the first registered representation that matches it. With
// none, the error is a [*RepresentationError].
func From(data any) (Table, error) { return standard.From(data) }

// Lookup returns the registered representation with the given key.
func Lookup(key string) (Representation, error) { return standard.Lookup(key) }

// Keys lists the registered representations in the order in which [From] tries them.
func Keys() []string { return standard.Keys() }

// Register adds a representation, unless its key is taken.
func (r *Registry) Register(added Representation) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if slices.ContainsFunc(r.known, func(known Representation) bool { return known.Key() == added.Key() }) {
		return fmt.Errorf("the representation %q is already registered", added.Key())
	}
	r.known = append(r.known, added)
	return nil
}

func (r *Registry) all() []Representation {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.known
}

// From is like the function [From].
func (r *Registry) From(data any) (Table, error) {
	if bound, ok := data.(Table); ok && bound.representation != nil {
		return bound, nil
	}
	for _, known := range r.all() {
		if known.Matches(data) {
			return Table{registry: r, representation: known, data: data}, nil
		}
	}
	return Table{}, &RepresentationError{Type: fmt.Sprintf("%T", data), Known: r.Keys()}
}

// Lookup is like the function [Lookup].
func (r *Registry) Lookup(key string) (Representation, error) {
	for _, known := range r.all() {
		if known.Key() == key {
			return known, nil
		}
	}
	return nil, &RepresentationError{Key: key, Known: r.Keys()}
}

// Keys is like the function [Keys].
func (r *Registry) Keys() []string {
	var keys []string
	for _, known := range r.all() {
		keys = append(keys, known.Key())
	}
	return keys
}

// RepresentationError says that no representation matches a Go type or has a key.
type RepresentationError struct {
	Type  string // empty when a key was asked for
	Key   string
	Known []string
}

func (e *RepresentationError) Error() string {
	known := strings.Join(e.Known, ", ")
	if e.Type == "" {
		return fmt.Sprintf("no table representation has the key %q; registered are: %s", e.Key, known)
	}
	return fmt.Sprintf("no table representation matches the type %s; registered are: %s", e.Type, known)
}
