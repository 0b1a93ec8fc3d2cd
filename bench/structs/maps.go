package main

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/parquet-go/parquet-go"

	"github.com/weft-data/weft/table"
)

func (r *race) maps(rows int) {
	o := r.newOrders(rows)
	const byHand, typed = "encoding/csv, given the types", "parquet-go, given the schema"
	o.read("CSV to maps", o.csv, readWeft[map[string]any], byHand, func(path string) (any, error) { return withCSV(path, readCSVMaps) })
	o.read("Parquet to maps", o.parquet, readWeft[map[string]any], typed, readParquetMaps)
	load := func() ([]map[string]any, error) {
		read, err := withCSV(o.csv, readCSVMaps)
		maps, _ := read.([]map[string]any)
		return maps, err
	}
	o.write("maps to CSV", o.csv, load, byHand, writeCSVMaps)
	o.write("maps to Parquet", o.parquet, load, typed, func(w io.Writer, maps []map[string]any) error { return parquet.Write(w, maps, snappy, orderSchema) })
}

var orderSchema = parquet.SchemaOf(order{})

func readCSVMaps(reader *csv.Reader) (any, error) {
	var maps []map[string]any
	_, err := reader.Read() // the header
	for err == nil {
		var cells []string
		if cells, err = reader.Read(); err != nil {
			break
		}
		row := make(map[string]any, len(cells))
		for i := 0; i < len(cells) && err == nil; i++ {
			row[orderFields[i].Name], err = parseCell(cells[i], orderFields[i].Type.ID())
		}
		maps = append(maps, row)
	}
	return maps, unlessEOF(err)
}

func parseCell(cell string, kind arrow.Type) (any, error) {
	switch kind {
	case arrow.INT64:
		return strconv.ParseInt(cell, 10, 64)
	case arrow.FLOAT64:
		return strconv.ParseFloat(cell, 64)
	case arrow.BOOL:
		return strconv.ParseBool(cell)
	case arrow.DATE32:
		var day table.Date
		err := day.UnmarshalText([]byte(cell))
		return day, err
	}
	return cell, nil
}

func writeCSVMaps(w io.Writer, maps []map[string]any) error {
	writer, cells := csv.NewWriter(w), make([]string, len(orderFields))
	for i, field := range orderFields {
		cells[i] = field.Name
	}
	_ = writer.Write(cells) // Error reports it
	for _, row := range maps {
		for i, field := range orderFields {
			cells[i] = formatCell(row[field.Name])
		}
		_ = writer.Write(cells)
	}
	writer.Flush()
	return writer.Error()
}

func formatCell(v any) string {
	switch v := v.(type) {
	case int64:
		return strconv.FormatInt(v, 10)
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64)
	case bool:
		return strconv.FormatBool(v)
	case fmt.Stringer:
		return v.String()
	}
	return v.(string)
}

func readParquetMaps(path string) (any, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	reader := parquet.NewGenericReader[map[string]any](file, orderSchema)
	defer reader.Close()
	maps := make([]map[string]any, reader.NumRows())
	for i := range maps {
		maps[i] = make(map[string]any, len(orderFields))
	}
	if err := fill(reader, maps); err != nil {
		return nil, err
	}
	for _, row := range maps {
		row["order_date"], row["ship_date"] = table.Date(row["order_date"].(int32)), table.Date(row["ship_date"].(int32))
	}
	return maps, nil
}

func unlessEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
