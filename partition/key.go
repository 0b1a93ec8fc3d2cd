// Package partition divides a table by the values of one column or by periods of time.
package partition

import "time"

// Key names one partition: a period such as "2026-03-14", or a value as text.
type Key struct {
	Text string
	Null bool // the partition of the rows whose value is null
}

// Period is the length of a time partition. The empty Period partitions by value.
type Period string

// The periods.
const (
	Hour  Period = "hour"
	Day   Period = "day"
	Month Period = "month"
	Year  Period = "year"
)

// Scheme says how a table is partitioned. The zero Scheme leaves it whole.
type Scheme struct {
	Column string
	Every  Period
	Zone   *time.Location // where instants fall into days, months and years; nil is UTC
}

// Window is a set of partitions, in order. A nil Window sets no limit.
type Window []Key
