// Package value holds every rule about a single value, once: how text is
// parsed and spelled, how values convert without loss, and what a column's
// values say about its type.
//
// The Parse and Append functions work on bytes and physical values, such as a
// date's day number, and do not allocate. A [Parser] reads a declared column,
// and [Evidence] infers an undeclared one.
package value
