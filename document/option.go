package document

import "slices"

// Descriptor describes a mapping. It drives validation, the hints for
// misspelt names and the JSON Schema.
type Descriptor struct {
	// Type is the value of the "type" key that selects this descriptor among an
	// option's Variants.
	Type    string
	Doc     string
	Options []Option
	// OneOf lists groups of options. Exactly one of each group must be given.
	OneOf [][]string
	// Check, if set, judges the mapping once each option, other than a
	// [Component], is valid by itself.
	Check func(Node) error
}

// Option returns the option with the given name.
func (d Descriptor) Option(name string) (Option, bool) {
	at := slices.IndexFunc(d.Options, func(o Option) bool { return o.Name == name })
	if at < 0 {
		return Option{}, false
	}
	return d.Options[at], true
}

// Option describes one key of a mapping.
type Option struct {
	Name     string
	Type     Type
	Doc      string
	Required bool
	// List takes a list of values of the Type. One scalar stands for a list of one.
	List bool
	// Choices, if set, are the only texts allowed.
	Choices []string
	// Fields describes a [Mapping].
	Fields Descriptor
	// Variants are the descriptors that a [Component] chooses from.
	Variants []Descriptor
	// Check, if set, judges a value of the right Type, or each item of a List.
	Check func(Node) error
}

// Type is the shape of an option's value.
type Type uint8

// The types.
const (
	Text      Type = iota // any scalar, read as it was typed
	Bool                  // true or false; also yes, no, on and off
	Count                 // a whole number, 0 or more
	Variable              // the name of an environment variable that a run needs
	URL                   // a path or URL; one that holds a password is never serialised
	TextMap               // a mapping from any names to Text
	ScalarMap             // a mapping from any names to scalars or null
	Mapping               // a mapping with the keys in Fields
	Component             // a mapping whose "type" key selects one of Variants
	Any                   // anything
)
