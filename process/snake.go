package process

import (
	"strings"
	"unicode"
)

// signWords spells out the signs that tell names apart.
var signWords = map[rune]string{
	'+': "plus", '%': "percent", '#': "number", '&': "and", '@': "at", '*': "star",
	'<': "lt", '>': "gt", '=': "eq", '$': "dollar", '€': "euro", '£': "pound", '¥': "yen",
}

// snakeCase returns a name's words in lower case, joined by underscores. Letters
// of every script stay, and so do outer underscores, as in "_id".
func snakeCase(name string) string {
	core := strings.Trim(name, "_")
	runes := []rune(core)
	var spaced strings.Builder
	for i, r := range runes {
		switch {
		case inWord(r):
			if startsWord(runes, i) {
				spaced.WriteByte(' ')
			}
			spaced.WriteRune(unicode.ToLower(r))
		case isMinus(runes, i):
			spaced.WriteString(" minus ")
		default:
			spaced.WriteString(" " + signWords[r] + " ")
		}
	}
	words := strings.Fields(spaced.String())
	if len(words) == 0 {
		return name
	}
	return strings.Replace(name, core, strings.Join(words, "_"), 1)
}

func inWord(r rune) bool { return unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) }

// startsWord finds the humps of "userId" and "HTTPServer", but none in "IDs".
func startsWord(runes []rune, i int) bool {
	if i == 0 || !unicode.IsUpper(runes[i]) || unicode.ToLower(runes[i]) == runes[i] {
		return false
	}
	lowerAt := func(at int) bool { return at < len(runes) && unicode.IsLower(runes[at]) }
	plural := lowerAt(i+1) && runes[i+1] == 's' && !lowerAt(i+2)
	return !unicode.IsUpper(runes[i-1]) || lowerAt(i+1) && !plural
}

// isMinus tells the signs of "-1" and "A-" from the hyphens of "e-mail" and "covid-19".
func isMinus(runes []rune, i int) bool {
	last := i+1 == len(runes)
	return runes[i] == '-' && (last || unicode.IsDigit(runes[i+1]) && (i == 0 || !inWord(runes[i-1])))
}
