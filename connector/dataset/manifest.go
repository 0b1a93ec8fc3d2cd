package dataset

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/schema"
)

const (
	formatVersion = 1
	footerKey     = "weft.dataset"
	sidecarName   = "_weft.json" // for formats that have no footer
)

// manifest describes a dataset. The zero manifest stands for none.
type manifest struct {
	kind    kind
	scheme  partition.Scheme
	columns schema.Schema
	// revision counts the changes to the columns. It is 0 while the dataset has had
	// no rows: their types are then mere guesses, which bind nobody.
	revision int
}

func (m manifest) exists() bool { return m.kind != "" }

// binding returns the columns that new rows must fit.
func (m manifest) binding() schema.Schema {
	if m.revision == 0 {
		return schema.Schema{}
	}
	return m.columns
}

func (m manifest) equal(other manifest) bool {
	return m.kind == other.kind && m.revision == other.revision && m.scheme.Equal(other.scheme) && m.columns.Equal(other.columns)
}

// matches is like Scheme.Equal, with the column matched as all columns are.
func (m manifest) matches(scheme partition.Scheme) bool {
	if at := schema.Match([]string{scheme.Column}, m.columns.Names())[0]; at >= 0 {
		scheme.Column = m.columns.Fields()[at].Name
	}
	return m.scheme.Equal(scheme)
}

// fileColumns returns the columns in the files. As in Hive, a value is in its
// partition's name alone, unless no column would be left to count the rows.
func (m manifest) fileColumns() schema.Schema {
	if m.scheme.Every != "" || m.columns.Len() == 1 {
		return m.columns
	}
	return schema.New(without(m.columns.Fields(), m.columns.Index(m.scheme.Column))...)
}

// manifestText is a manifest as it is stored.
type manifestText struct {
	Version   int    `json:"version"`
	Format    string `json:"format"`
	Partition struct {
		Column string `json:"column"`
		Every  string `json:"every,omitempty"`
		Zone   string `json:"tz"`
	} `json:"partition"`
	Revision int          `json:"revision"`
	Columns  []columnText `json:"columns"`
}

type columnText struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

// encode fails for columns that could not be read back.
func (m manifest) encode() ([]byte, error) {
	text := manifestText{Version: formatVersion, Format: string(m.kind), Revision: m.revision}
	text.Partition.Column, text.Partition.Every, text.Partition.Zone = m.scheme.Column, string(m.scheme.Every), m.scheme.Location().String()
	for _, field := range m.columns.Fields() {
		if _, err := schema.ParseType(field.Type.String()); err != nil {
			return nil, fmt.Errorf("column %q is %s, which a dataset cannot hold: leave it out with --select", field.Name, field.Type)
		}
		text.Columns = append(text.Columns, columnText{field.Name, field.Type.String()})
	}
	return json.Marshal(text)
}

func decodeManifest(file string, data []byte) (manifest, error) {
	var text manifestText
	err := json.Unmarshal(data, &text)
	if text.Version > formatVersion {
		return manifest{}, fmt.Errorf("%s is of dataset format %d, and this Weft knows only %d: upgrade it", file, text.Version, formatVersion)
	}
	m := manifest{kind: kind(text.Format), revision: text.Revision}
	if err == nil {
		m.scheme, err = partition.NewScheme(text.Partition.Column, text.Partition.Every, text.Partition.Zone)
	}
	fields := make([]schema.Field, len(text.Columns))
	for i := 0; i < len(fields) && err == nil; i++ {
		fields[i].Name = text.Columns[i].Name
		fields[i].Type, err = schema.ParseType(text.Columns[i].Type)
	}
	if m.columns = schema.New(fields...); err == nil && (!m.exists() || m.columns.Index(m.scheme.Column) < 0) {
		err = errors.New("it lacks the format or the partition column")
	}
	if err != nil {
		return manifest{}, fmt.Errorf("the dataset's description in %s is damaged: %w", file, err)
	}
	return m, nil
}
