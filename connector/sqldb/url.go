package sqldb

import (
	"errors"
	"net/url"
	"strings"
)

// Scheme returns "sqlite", "postgres" or "mysql" for a database's URL, and ""
// for any other location. It knows SQLAlchemy's spellings, such as
// postgresql+psycopg2://.
func Scheme(location string) string {
	scheme, rest, found := strings.Cut(location, ":")
	scheme, _, _ = strings.Cut(strings.ToLower(scheme), "+")
	switch {
	case found && (scheme == "sqlite" || scheme == "sqlite3"):
		return "sqlite"
	case !strings.HasPrefix(rest, "//"):
		return ""
	case scheme == "postgres" || scheme == "postgresql":
		return "postgres"
	case scheme == "mysql" || scheme == "mariadb":
		return "mysql"
	}
	return ""
}

// URL is the address of a database server.
type URL struct {
	Scheme         string // as [Scheme] returns it
	User, Password string
	Host           string // as written: with its port, or a list, or empty
	Database       string
	Options        url.Values
}

// ParseURL splits the URL of a server of the given scheme. A password may hold
// any character unescaped. Errors quote no part of the URL.
func ParseURL(scheme, location string) (URL, error) {
	if Scheme(location) != scheme {
		return URL{}, errors.New("the URL does not start with " + scheme + "://")
	}
	_, rest, _ := strings.Cut(location, "://")
	u := URL{Scheme: scheme}
	if at := endOfLogin(rest); at >= 0 {
		user, password, _ := strings.Cut(rest[:at], ":")
		u.User, u.Password, rest = unescape(user), unescape(password), rest[at+1:]
	}
	rest, query, _ := strings.Cut(rest, "?")
	host, database, _ := strings.Cut(rest, "/")
	u.Host, u.Database = host, unescape(database)
	var err error
	if u.Options, err = url.ParseQuery(query); err != nil || !hasNumericPorts(host) {
		return URL{}, errors.New("the URL is not of the form " + scheme + "://USER:PASSWORD@HOST:PORT/DATABASE?OPTION=VALUE")
	}
	return u, nil
}

// endOfLogin finds the last @ that is not in an option's value.
func endOfLogin(rest string) int {
	if path, query, found := strings.Cut(rest, "?"); found {
		name, _, isOption := strings.Cut(query, "=")
		host, _, _ := strings.Cut(path[strings.LastIndex(path, "@")+1:], "/")
		if isOption && !strings.Contains(name, "@") && hasNumericPorts(host) {
			rest = path
		}
	}
	return strings.LastIndex(rest, "@")
}

// hasNumericPorts tells host:port from a user:password whose host was forgotten.
func hasNumericPorts(hosts string) bool {
	for host := range strings.SplitSeq(hosts, ",") {
		_, port, _ := strings.Cut(host[strings.LastIndex(host, "]")+1:], ":")
		if strings.Trim(port, "0123456789") != "" {
			return false
		}
	}
	return true
}

// unescape keeps text with a stray % as it was typed.
func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

// String returns the URL without its password and options.
func (u URL) String() string {
	login := ""
	if u.User != "" {
		login = u.User + "@"
	}
	return u.Scheme + "://" + login + u.Host + "/" + u.Database
}

// SplitName splits "schema.table" at its first dot. Double quotes keep a dot
// within a name, as in `"v1.2"`.
func SplitName(name string) (schemaName, table string) {
	quoted := false
	for i, c := range name {
		switch {
		case c == '"':
			quoted = !quoted
		case c == '.' && !quoted:
			return unquote(name[:i]), unquote(name[i+1:])
		}
	}
	return "", unquote(name)
}

func unquote(name string) string {
	if len(name) < 2 || name[0] != '"' || name[len(name)-1] != '"' {
		return name
	}
	return strings.ReplaceAll(name[1:len(name)-1], `""`, `"`)
}
