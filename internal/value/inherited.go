package value

import "github.com/weft-data/weft/schema"

// Inherited returns a nested field under its parent's contract, as [Convert] applies it.
func Inherited(parent schema.Field, i int) schema.Field { return *inherit(&parent, i) }
