package route

import (
	"errors"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/schema"
)

const (
	secondsPerHour = 60 * 60
	secondsPerDay  = 24 * secondsPerHour
	// Keys have four digits for the year.
	firstSecond = -62135596800 // 0001-01-01T00:00:00Z
	lastSecond  = 253402300799 // 9999-12-31T23:59:59Z
)

// span is one period, in seconds since 1970.
type span struct {
	start, end int64
	group      int32
}

func (s span) contains(second int64) bool { return s.start <= second && second < s.end }

// calendar finds the periods of instants, or of wall-clock times, and remembers them.
type calendar struct {
	*Grouper
	zoned  bool // the times are instants
	latest span
	// seen holds, for each UTC hour or day, the periods that were met in it.
	seen map[int64][]span
	// recent spares shuffled rows the map. It is indexed by the same number's last bits.
	recent [256]span
}

func (c *calendar) find(second int64) int32 {
	if !c.latest.contains(second) {
		return c.lookUp(second)
	}
	return c.latest.group
}

func (c *calendar) lookUp(second int64) int32 {
	if second < firstSecond || second > lastSecond {
		return c.ofNull()
	}
	slot := (second - firstSecond) / secondsPerHour
	if c.scheme.Every != partition.Hour {
		slot /= 24
	}
	recent := &c.recent[uint8(slot)]
	if !recent.contains(second) {
		*recent = c.recall(slot, second)
	}
	c.latest = *recent
	return recent.group
}

func (c *calendar) recall(slot, second int64) span {
	for _, known := range c.seen[slot] {
		if known.contains(second) {
			return known
		}
	}
	found := c.spanAt(time.Unix(second, 0).UTC())
	if found.contains(second) {
		c.seen[slot] = append(c.seen[slot], found)
	}
	return found
}

func (c *calendar) spanAt(t time.Time) span {
	if !c.zoned {
		p := c.scheme.AtWall(t)
		return span{p.Wall.Start.Unix(), p.Wall.End.Unix(), c.ofText([]byte(p.Key.Text))}
	}
	p := c.scheme.At(t)
	if p.Wall.Start.Unix() > lastSecond {
		return span{group: c.ofNull()}
	}
	return span{p.Instants.Start.Unix(), p.Instants.End.Unix(), c.ofText([]byte(p.Key.Text))}
}

func (g *Grouper) byPeriod(column arrow.Array) func(row int) int32 {
	switch t := g.field.Type; t.Kind {
	case schema.Date:
		days := vector.Values[int32](column)
		return func(row int) int32 { return g.wall.find(int64(days[row]) * secondsPerDay) }
	case schema.DateTime:
		return g.wall.ofTicks(vector.Values[int64](column), t.Unit.PerSecond())
	case schema.Timestamp:
		return g.instants.ofTicks(vector.Values[int64](column), t.Unit.PerSecond())
	case schema.String:
		return ofTexts(vector.TextsOf(column), &g.wall, &g.instants)
	}
	return nil // the type null has no value to ask about
}

func (c *calendar) ofTicks(ticks []int64, perSecond int64) func(row int) int32 {
	return func(row int) int32 {
		second := ticks[row] / perSecond
		if ticks[row]%perSecond < 0 {
			second--
		}
		return c.find(second)
	}
}

// ofTexts reads ISO 8601: a time with an offset is an instant, and any other counts as written.
func ofTexts(texts vector.Texts, wall, instants *calendar) func(row int) int32 {
	parsed := func(err error) bool { return err == nil || errors.Is(err, value.ErrInexact) } // a fraction changes no period
	return func(row int) int32 {
		if second, err := value.ParseDateTime(texts.At(row), schema.Second); parsed(err) {
			return wall.find(second)
		}
		if second, err := value.ParseTimestamp(texts.At(row), schema.Second); parsed(err) {
			return instants.find(second)
		}
		return wall.ofNull()
	}
}
