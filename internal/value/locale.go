package value

// Locale is what is known beforehand about how a file spells its values.
type Locale struct {
	Mark       byte    // the decimal mark that the user gave, or 0
	Semicolons bool    // the file's delimiter suggests decimal commas
	Dates      *Layout // the date layout that the user gave, or nil
}

func (l *Locale) commaIsLikely() bool { return l.Mark == ',' || l.Mark == 0 && l.Semicolons }

// Convention is how a whole column settles the values that read two ways, such
// as 1,250 and 04/05/2025. A zero field leaves them ambiguous.
type Convention struct {
	mark  byte
	order dayOrder
}

type dayOrder uint8

const (
	dayFirst dayOrder = iota + 1
	monthFirst
)
