package schema

import (
	"slices"
	"strings"
)

// Field is a named column, or a member of a struct, with its contract.
type Field struct {
	Name    string
	Type    Type
	NotNull bool
	// Default fills the column when the input lacks it. Nil means none.
	Default any
	// Format says how text spells the values: a strftime layout, "currency",
	// "percent", "epoch_s" or "epoch_ms".
	Format string
	// OrISO lets dates and times with a Format also come in ISO 8601, as Weft writes them.
	// A value that the two read differently is refused.
	OrISO bool
	// Zone is the IANA zone in which times without an offset were taken.
	Zone string
	// Truncate consents to cutting values that the type or destination cannot hold.
	Truncate    bool
	Description string
	// Remark says why inference chose the type. A schema file shows it as a comment.
	Remark string
	// Convention is how inference settled the values that read two ways, such as
	// 04/05/2025. Declared with the type, it reads more text of the column alike.
	Convention string
}

// Schema is an ordered list of columns. The zero Schema has none.
type Schema struct{ fields []Field }

// New returns the schema with the given columns.
func New(fields ...Field) Schema { return Schema{fields: fields} }

// Fields returns the columns in order. The caller must not change them.
func (s Schema) Fields() []Field { return slices.Clip(s.fields) }

// Len returns the number of columns.
func (s Schema) Len() int { return len(s.fields) }

// Names returns the columns' names in order.
func (s Schema) Names() []string { return Names(s.fields) }

// Index returns the position of the column with exactly this name, or -1.
func (s Schema) Index(name string) int {
	return slices.IndexFunc(s.fields, func(f Field) bool { return f.Name == name })
}

// Equal reports whether both schemas have the same names and types in the same order.
func (s Schema) Equal(other Schema) bool {
	return slices.EqualFunc(s.fields, other.fields, sameNameAndType)
}

// String lists the columns as "name: type, ...".
func (s Schema) String() string {
	var text strings.Builder
	writeFields(&text, s.fields)
	return text.String()
}

// Names returns the fields' names in order.
func Names(fields []Field) []string {
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.Name
	}
	return names
}
