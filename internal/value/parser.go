package value

import (
	"bytes"
	"fmt"
	"math"
	"time"

	"github.com/weft-data/weft/schema"
)

// ParseRules says how freely a [Parser] reads.
type ParseRules struct {
	// Reconcile takes exact values of another kind, such as 12.0 for an integer.
	Reconcile bool
	// Stored refuses spellings that the type would lose, such as 007.
	Stored     bool
	Locale     Locale
	Convention Convention
}

// Parser reads the text of one column into a fixed-width type. It is safe for
// concurrent use.
type Parser struct {
	ParseRules
	typ      schema.Type
	format   string
	layout   *Layout
	zone     *time.Location
	orISO    bool
	truncate bool
	inferred bool
}

// The formats that are no strftime layout.
const (
	currencyFormat = "currency"
	percentFormat  = "percent"
	secondsFormat  = "epoch_s"
	millisFormat   = "epoch_ms"
)

// NewParser compiles a field's contract, or says what is wrong with it.
func NewParser(field schema.Field, rules ParseRules) (*Parser, error) {
	p := &Parser{ParseRules: rules, typ: field.Type, format: field.Format, orISO: field.OrISO, truncate: field.Truncate}
	if err := p.compileFormat(); err != nil {
		return nil, err
	}
	if field.Zone != "" {
		var err error
		if p.zone, err = time.LoadLocation(field.Zone); err != nil {
			return nil, fmt.Errorf("unknown time zone %q: tz takes a name such as Europe/Berlin", field.Zone)
		}
	}
	return p, nil
}

func isDated(kind schema.Kind) bool {
	return kind == schema.Date || kind == schema.DateTime || kind == schema.Timestamp
}

func (p *Parser) compileFormat() (err error) {
	switch kind := p.typ.Kind; {
	case p.format == "":
	case p.format == currencyFormat || p.format == percentFormat:
		if !kind.IsNumber() {
			err = fmt.Errorf("the format %s is for numbers, not for %s", p.format, p.typ)
		}
	case p.isEpoch():
		if !isDated(kind) {
			err = fmt.Errorf("the format %s is for dates and times, not for %s", p.format, p.typ)
		}
	case isDated(kind):
		p.layout, err = newDateLayout(p.format)
	case kind == schema.Time:
		if p.layout, err = newLayout(p.format); err == nil && (!p.layout.has("HI") || p.layout.has("Yymbdjz")) {
			err = fmt.Errorf("the layout %q must spell a time of day alone, as in %%H:%%M", p.format)
		}
	default:
		err = fmt.Errorf("%s has no format %q: numbers take currency or percent, and times a layout, epoch_s or epoch_ms", p.typ, p.format)
	}
	return err
}

func (p *Parser) isEpoch() bool { return p.format == secondsFormat || p.format == millisFormat }

// Parse reads text as people write it, ignoring the spaces around it. Its error
// gives the cause and the remedy, and leaves naming the value to the caller.
func (p *Parser) Parse(text []byte) (Words, error) {
	w, err := p.parse(Trim(text))
	return p.outcome(w, err)
}

// ParseNumber reads a value that its format marks as a number, as JSON does: it
// has a decimal point, and neither currency nor percent sign.
func (p *Parser) ParseNumber(text []byte) (Words, error) {
	n, ok := scanNumber(text, '.')
	if !ok || !p.typ.Kind.IsNumber() {
		return p.Parse(text)
	}
	return p.outcome(p.fromNumber(&n))
}

// ParseISO reads a value that its format marks as a date or time, as a workbook
// does: it is in ISO 8601 whatever the field's layout.
func (p *Parser) ParseISO(text []byte) (Words, error) {
	plain := *p
	plain.format, plain.layout, plain.Locale.Dates = "", nil, nil
	return plain.Parse(text)
}

func (p *Parser) parse(text []byte) (Words, error) {
	switch kind := p.typ.Kind; {
	case kind.IsNumber():
		return p.parseNumeral(text)
	case isDated(kind):
		return p.parseMoment(text)
	case kind == schema.Bool:
		return p.parseBool(text)
	case kind == schema.Time && p.layout != nil:
		return p.parseClock(text)
	case kind == schema.Time:
		return intWords(ParseTime(text, p.typ.Unit))
	case kind == schema.Duration:
		return intWords(ParseDuration(text, p.typ.Unit))
	case kind == schema.UUID:
		id, err := ParseUUID(text)
		return wordsOfUUID(id), err
	}
	return Words{}, ErrSyntax
}

func intWords(n int64, err error) (Words, error) { return wordsOfInt(n), err }

func (p *Parser) parseBool(text []byte) (Words, error) {
	truth, err := ParseBool(text)
	if err != nil {
		initial := byte(0)
		if len(text) == 1 {
			initial = text[0]
		}
		switch {
		case initial == '1' || initial|0x20 == 'y' || initial|0x20 == 't' || isWord(text, "yes"):
			truth = true
		case initial != '0' && initial|0x20 != 'n' && initial|0x20 != 'f' && !isWord(text, "no"):
			return Words{}, err
		}
		err = p.otherKind()
	}
	if truth {
		return Words{1}, err
	}
	return Words{}, err
}

func (p *Parser) otherKind() error {
	if p.Reconcile {
		return nil
	}
	return errOtherKind
}

func (p *Parser) parseNumeral(text []byte) (Words, error) {
	var room numeralRoom
	var a amount
	l := scanLocal(text, &p.Locale, &room)
	if !l.exists() {
		if f, ok := nonFinite(text); ok && p.typ.Kind.IsFloat() {
			return Words{math.Float64bits(f)}, nil
		}
		var ok bool
		if a, ok = scanAmount(bytes.TrimPrefix(text, []byte("+"))); ok {
			l = scanLocal(a.numeral, &p.Locale, &room)
		}
	}
	n, err := p.choose(l)
	if err == nil {
		err = p.checkLabel(a.label, &n)
	}
	if err != nil {
		return Words{}, err
	}
	if a.negative {
		n.sign = '-'
	}
	if p.format == percentFormat {
		n.exponent -= 2
	}
	return p.fromNumber(&n)
}

// checkLabel holds what stands beside a numeral against the field's format.
func (p *Parser) checkLabel(label []byte, n *number) error {
	switch {
	case p.format == percentFormat:
		if string(label) == "%" || label == nil && n.mantissa == 0 {
			return nil
		}
	case label == nil, p.format == currencyFormat && isCurrency(label):
		return nil
	case p.format == "" && isUnit(label):
		return errDecorated
	}
	return ErrSyntax
}

// choose picks a reading. Only a numeral that reads two ways depends on the convention.
func (p *Parser) choose(l localNumber) (number, error) {
	mark := p.Locale.Mark
	switch {
	case l.unmarked:
		return l.point, nil
	case !l.exists():
		return number{}, ErrSyntax
	case mark != 0:
	case !l.twoWays() && l.byComma && p.Locale.Semicolons:
		mark = ','
	case !l.twoWays() || p.groupsByComma():
		mark = '.'
	default:
		mark = p.Convention.mark
	}
	switch {
	case mark == '.' && l.byPoint:
		return l.point, nil
	case mark == ',' && l.byComma:
		return l.comma, nil
	case mark == 0:
		return number{}, errTwoMarks
	}
	return number{}, errOtherMark
}

// groupsByComma reports whether the declaration leaves 1,250 only one sensible reading.
func (p *Parser) groupsByComma() bool {
	return !p.Locale.Semicolons && (p.typ.Kind.IsInteger() || p.format == currencyFormat)
}

// NeedsConvention reports whether some values are read as the rest of their column decides.
func (p *Parser) NeedsConvention() bool {
	if p.typ.Kind.IsNumber() {
		return p.Locale.Mark == 0 && !p.groupsByComma()
	}
	return isDated(p.typ.Kind) && p.format == ""
}

// NeedsEvidence reports whether the column's values matter to its evidence, for
// the sake of its convention or of [Bulk].
func (p *Parser) NeedsEvidence() bool {
	return p.typ.Kind == schema.Bool || p.typ.Kind.IsNumber() || p.NeedsConvention()
}

func (p *Parser) fromNumber(n *number) (Words, error) {
	switch kind := p.typ.Kind; {
	case p.Stored && n.isCode():
		return Words{}, errCode
	case kind == schema.Decimal:
		return n.decimal(p.typ.Precision, p.typ.Scale)
	case kind.IsFloat():
		f, fit := n.float(kind.Bits())
		return Words{math.Float64bits(f)}, fit.err()
	case p.Stored && n.isBareExponent():
		return Words{}, errCode
	}
	least, most := integerRange(p.typ.Kind)
	word, err := n.integer(0, least, most)
	if err == nil && !n.integral() && !p.truncate {
		err = p.otherKind()
	}
	if least < 0 {
		return wordsOfInt(int64(word)), err
	}
	return Words{word}, err
}

func integerRange(kind schema.Kind) (least int64, most uint64) {
	most = math.MaxUint64 >> (64 - kind.Bits())
	if kind.IsUnsigned() {
		return 0, most
	}
	return ^int64(most >> 1), most >> 1
}
