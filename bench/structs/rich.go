package main

import (
	"fmt"
	"io"
	"math/rand/v2"
	"time"

	"github.com/weft-data/weft/table"
)

// payment is a flat struct as services have them: times, pointers and decimals, with no types in its tags.
type payment struct {
	ID       int32
	At       time.Time
	Settled  *time.Time
	Amount   table.Decimal
	Fee      *table.Decimal
	Attempts *int
	Note     *string
}

// session has nested structs and slices.
type session struct {
	ID      int64
	Started time.Time
	Account *string
	Device  struct {
		Kind  string
		Width int32
	}
	Tags  []string `parquet:",list"`
	Views []view   `parquet:",list"`
}

type view struct {
	Path    string
	Seconds float64
}

func random() *rand.Rand { return rand.New(rand.NewPCG(*seed, 0)) }

func someTime(r *rand.Rand) time.Time {
	return time.UnixMilli(1_770_000_000_000 + r.Int64N(1e10)).UTC()
}

// someCents ends in no zero, which Weft would drop for a field without a type.
func someCents(r *rand.Rand) table.Decimal {
	return table.NewDecimal(10*r.Int64N(50_000)+1+r.Int64N(9), 2)
}

func perhaps[T any](r *rand.Rand, v T) *T {
	if r.IntN(3) == 0 {
		return nil
	}
	return &v
}

func (r *race) payments(rows int) {
	all, dice := make([]payment, rows), random()
	for i := range all {
		all[i] = payment{
			ID: int32(i), At: someTime(dice), Settled: perhaps(dice, someTime(dice)), Amount: someCents(dice), Fee: perhaps(dice, someCents(dice)),
			Attempts: perhaps(dice, dice.IntN(5)), Note: perhaps(dice, fmt.Sprint("invoice ", dice.IntN(1e6))),
		}
	}
	path := r.save("payments.csv", func(w io.Writer) error { return writeCSV(w, all) })
	holding(r, all).csvStructs("payments", path, given(all))
}

func (r *race) sessions(rows int) {
	all, dice := make([]session, rows), random()
	for i := range all {
		s := &all[i]
		s.ID, s.Started, s.Account = int64(i), someTime(dice), perhaps(dice, fmt.Sprint("user", dice.IntN(1e5)))
		s.Device.Kind, s.Device.Width = []string{"phone", "tablet", "desktop"}[dice.IntN(3)], 320+dice.Int32N(2000)
		for range 1 + dice.IntN(3) {
			s.Tags = append(s.Tags, fmt.Sprint("tag", dice.IntN(40)))
			s.Views = append(s.Views, view{fmt.Sprint("/item/", dice.IntN(1e4)), dice.ExpFloat64()})
		}
	}
	path := r.save("sessions.parquet", func(w io.Writer) error { return writeParquet(w, all) })
	holding(r, all).parquetStructs("sessions", path, given(all))
}
