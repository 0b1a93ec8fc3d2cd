package config

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/weft-data/weft/document"
	"github.com/weft-data/weft/partition"
)

// Config is a validated job. Only a [Validator] makes one, but a copy may be
// given other settings, such as another Rejects path, before it is built.
type Config struct {
	File string // where it came from, for messages

	Source     document.Node
	Processors []document.Node
	Sink       document.Node

	Scheme     partition.Scheme
	Window     string // as typed, since "yesterday" depends on the day of the run
	Rejects    string // the path of the file for bad rows
	MaxRejects string // "N" or "P%"
	Report     string // the path of the file for the run's report

	// These tell a command how to run the job. A pipeline does not read them.
	Threads       int
	DryRun, Quiet bool

	root     document.Node
	settings []document.Setting
}

// Variables returns the options that name an environment variable.
func (c *Config) Variables() []document.Setting {
	var variables []document.Setting
	for _, setting := range c.settings {
		if setting.Type == document.Variable {
			variables = append(variables, setting)
		}
	}
	return variables
}

// MarshalJSON returns the document that was validated, for a [JSONReader] in
// another process. It refuses one that holds a password, or a value that would arrive changed.
func (c *Config) MarshalJSON() ([]byte, error) {
	var problems []document.Problem
	for _, setting := range c.settings {
		if setting.Type == document.URL && HidePasswords(setting.Text) != setting.Text {
			problems = append(problems, document.Problem{Line: setting.Line, Path: setting.Path,
				Message: "a password cannot be sent to another process: take it from the environment, as connection_url_env does"})
		}
		// JSON can keep the spelling of True only as text.
		if setting.Type == document.ScalarMap && slices.ContainsFunc(setting.Items, isCapitalBool) {
			problems = append(problems, document.Problem{Line: setting.Line, Path: setting.Path,
				Message: "write true and false in lower case, or another process takes them for text"})
		}
	}
	if err := document.NewError(c.File, problems...); err != nil {
		return nil, err
	}
	return json.Marshal(c.root)
}

func isCapitalBool(n document.Node) bool {
	return n.Kind == document.BoolKind && n.Text != strings.ToLower(n.Text)
}

var passwordPatterns = sync.OnceValue(func() []*regexp.Regexp {
	return []*regexp.Regexp{
		regexp.MustCompile(`(://?[^\s:/]*:)\S+(@)`),
		regexp.MustCompile(`(\w:)\S+(@(?:tcp|unix)\()`),        // as MySQL's drivers spell it
		regexp.MustCompile(`(://[^\s:/]*:)[^\s/@][^\n/@]*(@)`), // with spaces in it
		regexp.MustCompile(`(?i)((?:^|[?&;\s"])\w*(?:password|pwd|secret|token|sig)=)[^\s&;"]+()`),
	}
})

// HidePasswords masks the password in each URL or connection string in a text.
func HidePasswords(text string) string {
	if !strings.ContainsAny(text, "@=") {
		return text
	}
	for _, pattern := range passwordPatterns() {
		text = pattern.ReplaceAllString(text, "${1}xxxxx${2}")
	}
	return text
}
