package value

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/weft-data/weft/schema"
)

// inferredPrecision is the precision of every inferred decimal.
const inferredPrecision = 38

// Reading is the type that a column's evidence leads to, and how to parse its
// text. Readings can be compared with ==.
type Reading struct {
	Kind       schema.Kind
	Unit       schema.Unit
	Scale      int
	Convention Convention
}

// Type returns the column's type.
func (r Reading) Type() schema.Type {
	if r.Kind == schema.Decimal {
		return schema.DecimalOf(inferredPrecision, r.Scale)
	}
	return schema.Type{Kind: r.Kind, Unit: r.Unit}
}

// Parser returns the parser for a column that is not text.
func (r Reading) Parser() *Parser {
	return &Parser{typ: r.Type(), inferred: true, ParseRules: ParseRules{Convention: r.Convention, Locale: Locale{Mark: r.Convention.mark}}}
}

// Reading decides the column's type. It is cheap enough to ask for every chunk.
func (e *Evidence) Reading() Reading {
	r, _ := e.decide()
	return r
}

// Likeness returns Bool, Float64 or Date if all values look like such, however
// they are to be read, Null if there are none, and otherwise String.
func (e *Evidence) Likeness() schema.Kind {
	switch f, typed, strays := e.majority(); {
	case strays > 0:
		return schema.String
	case typed > 0:
		return [...]schema.Kind{bools: schema.Bool, numbers: schema.Float64, moments: schema.Date}[f]
	}
	return schema.Null
}

// Convention returns what the values that read one way say about those that read two.
func (e *Evidence) Convention() (c Convention) {
	if e.has(pointOrGroup | commaOrGroup) {
		c.mark = e.mark()
	}
	if e.has(eitherOrder|offLayout) && e.has(dayOnly) != e.has(monthOnly) && !e.has(byLayout) {
		if c.order = monthFirst; e.has(dayOnly) {
			c.order = dayFirst
		}
	}
	return c
}

// mark returns the decimal mark that the column was given or has proved, or 0.
func (e *Evidence) mark() byte {
	switch {
	case e.has(givenPoint), !e.has(givenComma|commaOnly) && e.has(pointOnly):
		return '.'
	case e.has(givenComma), e.has(commaOnly) && e.has(commaLikely) && !e.has(pointOnly):
		return ','
	}
	return 0
}

// doubt is why a column that looks typed stays text.
type doubt struct {
	topic   string // empty when the reason is too plain for a notice
	example trait
	reason  string // follows the example
	remedy  string
}

const (
	declareRemedy   = "--type declares a type"
	markRemedy      = "--decimal names the decimal mark"
	bothMarksRemedy = "correct those values, or set them aside with --decimal, --type and --rejects"
	layoutRemedy    = "--date-format gives the layout, as in %d/%m/%Y or %m/%d/%Y"
)

var (
	doubtCode        = doubt{"", 1 << codes, "is a code that a number would respell", ""}
	doubtExponent    = doubt{"", bareExponent, "may be a code", ""}
	doubtOddExponent = doubt{"exponent", exponentCode, "may be a code or a number with an exponent", declareRemedy}
	doubtStored      = doubt{"stored-as-text", storedAsText, "is stored as text in the workbook, like the rest", declareRemedy}
	doubtStoredBool  = doubt{"", storedAsText, doubtStored.reason, ""}
	doubtText        = doubt{"", 1 << texts, "is text", ""}
	doubtMixed       = doubt{"", 0, "it mixes kinds of value", ""}
	doubtEmpty       = doubt{"", 0, NoValues, ""}
	doubtSpecial     = doubt{"", 1 << numbers, "stands beside no number", ""}
	doubtDecorated   = doubt{"units", decorated, "has a unit or sign", "a --schema file reads money and shares as numbers, with format: currency or percent"}
	doubtSpaced      = doubt{"units", spacedDigits, "may be a code", declareRemedy}
	doubtAddress     = doubt{"", address, "may be a network address", ""}
	doubtTwoMarks    = doubt{"ambiguous-number", pointOrGroup | commaOrGroup, "may have thousands or decimals", markRemedy}
	doubtComma       = doubt{"ambiguous-number", commaOnly, "is a number only if the comma is the decimal mark", markRemedy}
	doubtBothMarks   = doubt{"ambiguous-number", commaOnly | address, "has a decimal comma, unlike other values or --decimal", bothMarksRemedy}
	doubtPoint       = doubt{"ambiguous-number", 0, "some values have a decimal point, unlike --decimal", bothMarksRemedy}
	doubtDigits      = doubt{"long-number", 0, "no number type holds all its digits", declareRemedy + ", such as a decimal of up to 76 digits"}
	doubtTwoOrders   = doubt{"ambiguous-date", eitherOrder, "may have the day or the month first", layoutRemedy}
	doubtBothOrders  = doubt{"ambiguous-date", monthOnly, "has the month first and other dates the day", layoutRemedy}
	doubtShortYear   = doubt{"ambiguous-date", shortYear, "has a year of two digits", strings.ReplaceAll(layoutRemedy, "%Y", "%y")}
	doubtOffLayout   = doubt{"ambiguous-date", offLayout, "does not follow --date-format as other dates do", "correct the value or the layout"}
	doubtZones       = doubt{"mixed-zones", unzoned, "has no UTC offset and other times have one", "a schema file (--schema) can declare a timestamp with a tz"}
	doubtNanosRange  = doubt{"long-time", beyondNanos, "is in a year that the column's nanoseconds cannot reach", "a schema file (--schema) can declare a type with truncate: true"}
	doubtNanosDigits = doubt{"long-time", finerThanNanos, "is finer than nanoseconds", doubtNanosRange.remedy}
)

func (e *Evidence) decide() (Reading, *doubt) {
	r, why := Reading{Kind: schema.Bool, Convention: e.Convention()}, (*doubt)(nil)
	switch f, typed, strays := e.majority(); {
	case strays > 0 || typed == 0:
		why = e.mixture()
	case f == numbers:
		r.Convention = Convention{mark: cmp.Or(e.mark(), '.')}
		why = e.decideNumber(&r)
	case f == moments:
		r.Convention.mark = 0
		why = e.decideMoment(&r)
	}
	if why == nil && e.isStoredAsText() {
		if why = &doubtStored; r.Kind == schema.Bool {
			why = &doubtStoredBool
		}
	}
	if why != nil {
		return Reading{Kind: schema.String}, why
	}
	return r, nil
}

// isStoredAsText reports whether a workbook has only text cells in the column,
// and no option of the user's speaks of their spelling.
func (e *Evidence) isStoredAsText() bool {
	byMark := e.has(givenPoint|givenComma) && e.has(fractional|pointOrGroup|commaOrGroup)
	return e.has(storedAsText) && !e.has(storedTyped|byLayout) && !byMark
}

func (e *Evidence) mixture() *doubt {
	switch _, typed, strays := e.majority(); {
	case typed+strays == 0:
		return &doubtEmpty
	case e.counts[texts] > 0 || e.IsText():
		return &doubtText
	case e.counts[codes] > 0:
		return &doubtCode
	}
	return &doubtMixed
}

func (e *Evidence) decideNumber(r *Reading) *doubt {
	const groupDigits = 3
	mark := e.mark()
	switch {
	case e.has(decorated):
		return &doubtDecorated
	case e.has(spacedDigits) && !e.has(fractional):
		return &doubtSpaced
	case !e.has(finite) && e.has(bareExponent):
		return &doubtExponent
	case !e.has(finite):
		return &doubtSpecial
	case e.has(pointOnly) && e.has(givenComma):
		return &doubtPoint
	case e.has(pointOnly|givenPoint) && e.has(commaOnly|address):
		return &doubtBothMarks
	case mark == 0 && e.has(commaOnly):
		return &doubtComma
	case mark == 0 && e.has(address):
		return &doubtAddress
	case mark == 0 && e.has(pointOrGroup|commaOrGroup):
		return &doubtTwoMarks
	}
	whole, scale, fraction := e.whole, e.scale, e.has(fractional)
	if e.has(pointOrGroup | commaOrGroup) {
		whole = max(whole, 2*groupDigits)
		if mark == '.' && e.has(pointOrGroup) || mark == ',' && e.has(commaOrGroup) {
			scale, fraction = max(scale, groupDigits), true
		}
	}
	integers := !fraction && !e.has(scientific|special)
	switch {
	case e.has(exponentCode) && !fraction:
		return &doubtOddExponent
	case integers && !e.has(beyondInt64):
		r.Kind = schema.Int64
	case !integers && !e.has(notShortest):
		r.Kind = schema.Float64
	case !e.has(scientific|special) && whole+scale <= inferredPrecision:
		r.Kind, r.Scale = schema.Decimal, scale
	case !integers && !e.has(notFloat):
		r.Kind = schema.Float64
	default:
		return &doubtDigits
	}
	return nil
}

func (e *Evidence) decideMoment(r *Reading) *doubt {
	switch {
	case e.has(byLayout) && e.has(offLayout):
		return &doubtOffLayout
	case e.has(shortYear):
		return &doubtShortYear
	case e.has(dayOnly) && e.has(monthOnly):
		return &doubtBothOrders
	case e.has(eitherOrder) && r.Convention.order == 0:
		return &doubtTwoOrders
	case e.has(zoned) && e.has(unzoned):
		return &doubtZones
	case e.has(finerThanNanos):
		return &doubtNanosDigits
	case e.has(needsNanos) && e.has(beyondNanos):
		return &doubtNanosRange
	case e.has(zoned):
		r.Kind = schema.Timestamp
	case e.has(timed):
		r.Kind = schema.DateTime
	default:
		r.Kind = schema.Date
	}
	if e.has(needsNanos) {
		r.Unit = schema.Nanosecond
	}
	return nil
}

// NoValues is the remark on a column that is text only because it has nothing but nulls, blanks and words such as NA.
const NoValues = "it has no values"

// Explanation is what a user should know about a column's type.
type Explanation struct {
	Remark string // why the column is text, unless that is plain to see
	Topic  string
	Notice string // to follow the column's name; empty for clean input
}

// Explain gives the reasons for the [Evidence.Reading].
func (e *Evidence) Explain() Explanation {
	_, why := e.decide()
	if why == nil {
		return e.explainTyped()
	}
	switch f, typed, strays := e.majority(); {
	case e.isStoredAsText() && strays > 0:
		return Explanation{}
	case strays > 0 && strays == e.counts[codes]:
		if strays <= mostStrays && typed >= strayShare*strays {
			why = &doubt{"stray-text", doubtCode.example, doubtCode.reason, "--type COLUMN=string confirms that, and a number type converts it"}
		}
	case hasFewStrays(typed, strays) || strays <= mostStrays && typed > 0 && isErrorCell(e.first(1<<texts).text):
		why = &doubt{"stray-text", e.strayTraits(f), fmt.Sprintf("is not %s like %s", familyNames[f], otherValues(typed)), strayRemedy}
	case why == &doubtText:
		return Explanation{}
	}
	remark := strings.TrimSpace(e.example(why.example) + " " + why.reason)
	if why.topic == "" {
		return Explanation{Remark: remark}
	}
	return Explanation{remark, why.topic, fmt.Sprintf("stays text because %s; %s", remark, why.remedy)}
}

// explainTyped tells what it took to give the column its type.
func (e *Evidence) explainTyped() Explanation {
	var topic string
	var notices []string
	if e.has(offLayout) {
		topic, notices = "ambiguous-date", append(notices, fmt.Sprintf("has %s, which does not follow --date-format and was read %s, as the column shows",
			e.example(offLayout), orderNames[e.Convention().order]))
	}
	if e.has(storedAsText) && e.has(storedTyped) {
		topic, notices = doubtStored.topic, append(notices, fmt.Sprintf("has %s stored as text, read like its other cells; --type COLUMN=string keeps text",
			e.example(storedAsText)))
	}
	if nulls := e.ExplainNulls(); nulls.Notice != "" {
		topic, notices = cmp.Or(topic, nulls.Topic), append(notices, nulls.Notice)
	}
	return Explanation{Topic: topic, Notice: strings.Join(notices, "; it also ")}
}

// ExplainNulls is [Evidence.Explain] for a column that is known not to be text.
func (e *Evidence) ExplainNulls() Explanation {
	if !e.has(nullWord) {
		return Explanation{}
	}
	return Explanation{Topic: "null-word", Notice: "has " + e.example(nullWord) + ", read as null; --null confirms that, and --type COLUMN=string keeps the text"}
}

const strayRemedy = "--null reads a spelling as null, --skip-footer drops last rows, and --type declares a type"

var familyNames = [...]string{bools: "true or false", numbers: "a number", moments: "a date"}

// strayShare is how many typed values it takes to make one other a stray.
const strayShare = 10

// isErrorCell recognises a spreadsheet's #DIV/0!, #NAME? and the like.
func isErrorCell(text string) bool {
	return strings.HasPrefix(text, "#") && strings.TrimRight(text, "!?") != text && text == strings.ToUpper(text)
}

func otherValues(count int64) string {
	if count == 1 {
		return "the other value"
	}
	return fmt.Sprint(count, " other values")
}

func hasFewStrays(typed, strays int64) bool {
	const handful = 3
	return 0 < strays && strays <= mostStrays && (typed >= strayShare*strays || strays <= handful && typed >= 2*strays)
}

func (e *Evidence) strayTraits(majority family) trait {
	strays := trait(1<<families-1) &^ (1 << majority)
	if !e.has(plainNumber) && majority == moments {
		strays &^= 1 << numbers
	}
	return strays
}

// first returns the first value with any of the traits, or the zero example.
func (e *Evidence) first(anyOf trait) example {
	for _, example := range e.examples {
		if example.trait&anyOf != 0 {
			return example
		}
	}
	return example{}
}

// example quotes the first value with any of the traits, and says where it is.
func (e *Evidence) example(anyOf trait) string {
	const shownRunes = 40
	switch first := e.first(anyOf); {
	case first.trait == 0:
		return ""
	case first.place != nil:
		return fmt.Sprintf("%.*q (%s)", shownRunes, first.text, first.place)
	default:
		return fmt.Sprintf("%.*q", shownRunes, first.text)
	}
}
