package dataset

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/storage"
)

// maxNameBytes is the longest name that common file systems take.
const maxNameBytes = 255

// levelName is the column that other tools see in a partition's path.
func levelName(scheme partition.Scheme) string {
	if scheme.Every == "" {
		return scheme.Column
	}
	return scheme.Column + "_" + string(scheme.Every)
}

// dirName returns the directory that a new partition gets, unless another has
// that name in other letter case. No file system normalises two of them to one.
func dirName(scheme partition.Scheme, key partition.Key) string {
	return escapedDirName(scheme, key, 0)
}

// escapedDirName is like dirName, and also escapes the value's first n bytes.
func escapedDirName(scheme partition.Scheme, key partition.Key, n int) string {
	text := key.String()
	if scheme.Every == "" && !key.Null {
		text = escape(text, func(text string, at int) bool { return at >= n && plainInValue(text, at) })
	}
	return escape(levelName(scheme), plainInColumn) + "=" + text
}

func escape(text string, plain func(text string, at int) bool) string {
	var escaped strings.Builder
	for at := range len(text) {
		if plain(text, at) {
			escaped.WriteByte(text[at])
		} else {
			fmt.Fprintf(&escaped, "%%%02X", text[at])
		}
	}
	return escaped.String()
}

func plainInValue(text string, at int) bool {
	switch c := text[at]; {
	case c == '.':
		return at < len(text)-1 // Windows drops a last dot
	case at == 0 && (strings.EqualFold(text, "null") || strings.EqualFold(text, partition.NullName)):
		return false // DuckDB takes both for a null
	default:
		return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '-' || c == '_'
	}
}

// plainInColumn escapes little, since not every reader decodes a column's name.
func plainInColumn(text string, at int) bool {
	c := text[at]
	return c >= ' ' && !strings.ContainsRune("\x7f\"%*/:<=>?\\|[]{}", rune(c)) && (at > 0 || !hidden(text))
}

// hidden reports whether readers pass over a name, as they do over _SUCCESS.
func hidden(name string) bool { return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") }

// level is a directory named COLUMN=value.
type level struct {
	column string
	key    partition.Key
}

func parseLevel(entry storage.Entry) (level, bool) {
	column, text, found := strings.Cut(entry.Name, "=")
	if !found || !entry.Dir || column == "" || column[0] == '.' {
		return level{}, false
	}
	if text == partition.NullName {
		return level{unescape(column), partition.Key{Null: true}}, true
	}
	return level{unescape(column), partition.Key{Text: unescape(text)}}, true
}

// unescape leaves a name as it is unless it is properly escaped text, as "50%" is not.
func unescape(name string) string {
	if text, err := url.PathUnescape(name); err == nil && utf8.ValidString(text) {
		return text
	}
	return name
}

// scheme returns the partitioning that the name suggests. It cannot show a zone.
func (l level) scheme() partition.Scheme {
	every := partition.PeriodOf(l.key)
	if column, ok := strings.CutSuffix(l.column, "_"+string(every)); ok && every != "" {
		return partition.Scheme{Column: cmp.Or(column, l.column), Every: every}
	}
	return partition.Scheme{Column: l.column}
}
