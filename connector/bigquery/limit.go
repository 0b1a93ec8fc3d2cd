package bigquery

import (
	"bytes"
	"encoding/json"

	bq "cloud.google.com/go/bigquery"
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/connector/sqldb"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

const nullListCause = "would turn a null list into an empty one (a JSON column keeps it)"

// limitsOf returns the ways in which a column holds less than its type does.
func limitsOf(column *bq.FieldSchema) (limits []sqldb.Limit) {
	switch column.Type {
	case bq.DateFieldType, bq.DateTimeFieldType, bq.TimestampFieldType:
		limits = append(limits, sqldb.FourDigitYears())
	case bq.JSONFieldType:
		limits = append(limits, sqldb.TextLimit("would round a number or drop a repeated key (plain text in a STRING column keeps them)", changesJSON))
	}
	if length := int(column.MaxLength); length > 0 && column.Type == bq.StringFieldType {
		limits = append(limits, sqldb.MaxCharacters(length))
	} else if length > 0 {
		limits = append(limits, sqldb.MaxBytes(length))
	}
	for at, member := range column.Schema {
		for _, limit := range limitsOf(member) {
			limits = append(limits, inMember(at, limit))
		}
		if member.Repeated {
			limits = append(limits, sqldb.Limit{Cause: nullListCause, Breaks: func(_ schema.Type, a arrow.Array) func(int) bool {
				return a.(*array.Struct).Field(at).IsNull
			}})
		}
	}
	if !column.Repeated {
		return limits
	}
	for i, limit := range limits {
		limits[i] = sqldb.Each(limit)
	}
	return append(limits, sqldb.Limit{Cause: "cannot hold a null in a list (a JSON column keeps it)", Breaks: hasNullElement})
}

// inMember applies a limit to one field of a struct.
func inMember(at int, limit sqldb.Limit) sqldb.Limit {
	return sqldb.Limit{Cause: limit.Cause, Breaks: func(t schema.Type, a arrow.Array) func(int) bool {
		member := a.(*array.Struct).Field(at)
		breaks := limit.Breaks(t.Fields[at].Type, member)
		if breaks == nil {
			return nil
		}
		return func(row int) bool { return member.IsValid(row) && breaks(row) }
	}}
}

func hasNullElement(_ schema.Type, a arrow.Array) func(int) bool {
	list := a.(*array.List)
	if list.ListValues().NullN() == 0 {
		return nil
	}
	return func(row int) bool {
		for at, end := list.ValueOffsets(row); at < end; at++ {
			if list.ListValues().IsNull(int(at)) {
				return true
			}
		}
		return false
	}
}

// nullLists stands apart from the limits, which never see a null column value.
func nullLists(columns schema.Schema, rows batch.Batch) (faults []batch.Fault) {
	for at, field := range columns.Fields() {
		if field.Type.Kind != schema.List {
			continue
		}
		for _, row := range vector.NullRows(rows.Column(at)) {
			faults = append(faults, batch.Fault{Row: row, Column: field.Name,
				Cause: "the database's column " + nullListCause + "; --rejects sets such rows aside"})
		}
	}
	return faults
}

// changesJSON reports whether BigQuery would lose part of a valid JSON text.
func changesJSON(text []byte) bool {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	return !keepsValue(decoder)
}

func keepsValue(decoder *json.Decoder) bool {
	token, err := decoder.Token()
	if number, ok := token.(json.Number); ok {
		return sqldb.FitsWord(number)
	}
	opening, nests := token.(json.Delim)
	if !nests {
		return err == nil
	}
	for seen := map[json.Token]bool{}; decoder.More(); {
		if opening == '{' {
			key, err := decoder.Token()
			if err != nil || seen[key] {
				return false
			}
			seen[key] = true
		}
		if !keepsValue(decoder) {
			return false
		}
	}
	_, err = decoder.Token()
	return err == nil
}
