package xlsxfmt

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/batch/batchtest"
	"github.com/weft-data/weft/format"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// parts is the content of a workbook by path.
type parts map[string]string

// book returns a workbook with the given rows. Its styles are general, date,
// date and time, time, and elapsed time.
func book(rows ...string) parts {
	return parts{
		"_rels/.rels": `<Relationships><Relationship Id="a" Type="r/officeDocument" Target="/xl/workbook.xml"/></Relationships>`,
		"xl/_rels/workbook.xml.rels": `<Relationships><Relationship Id="a" Type="r/worksheet" Target="a.xml"/><Relationship Id="b" Type="r/worksheet" Target="b.xml"/>` +
			`<Relationship Id="s" Type="r/sharedStrings" Target="sharedStrings.xml"/><Relationship Id="t" Type="r/styles" Target="styles.xml"/></Relationships>`,
		"xl/workbook.xml": `<workbook><sheets><sheet name="One" r:id="a"/></sheets></workbook>`,
		"xl/styles.xml": `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="d.m.yyyy\ h:mm"/></numFmts><cellXfs>` +
			`<xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="164"/><xf numFmtId="21"/><xf numFmtId="46"/></cellXfs></styleSheet>`,
		"xl/sharedStrings.xml": `<sst><si><t>007</t></si><si/><si><r><t>a </t></r><r><rPr/><t>b</t></r><rPh><t>guide</t></rPh></si></sst>`,
		"xl/a.xml":             sheetXML(rows...),
	}
}

func sheetXML(rows ...string) string {
	return `<?xml version="1.0"?><worksheet><sheetData>` + strings.Join(rows, "\n") + `</sheetData></worksheet>`
}

func (p parts) with(changes parts) parts {
	maps.Copy(p, changes)
	return p
}

func (p parts) packed() []byte {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for name, content := range p {
		part, _ := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store})
		_, _ = part.Write([]byte(content))
	}
	_ = archive.Close()
	return file.Bytes()
}

func text(s string) string { return `<c t="inlineStr"><is><t>` + s + `</t></is></c>` }

func number(style int, v string) string { return fmt.Sprintf(`<c s="%d"><v>%s</v></c>`, style, v) }

func line(cells ...string) string { return "<row>" + strings.Join(cells, "") + "</row>" }

type result struct {
	Schema, Rows, Notices, Err string
	Rejected                   []batch.BadRow
	Filtered                   int64
}

func readOnce(file []byte, options format.ReadOptions, declared []schema.Field) (got result, err error) {
	ctx := batch.WithNotices(context.Background(), func(n batch.Notice) { got.Notices += n.Message + "\n" })
	r, err := newReader(options)
	if err != nil {
		return got, err
	}
	stream, err := r.Read(ctx, batchtest.Input("in", file), batch.Request{Settled: true, Declared: declared})
	if err != nil {
		return got, err
	}
	defer stream.Close()
	var rows []string
	for b, err := range stream.Batches() {
		if err != nil {
			return got, err
		}
		for row := range int(b.NumRows()) {
			rows = append(rows, string(vector.RecordJSON(stream.Schema(), b, row)))
		}
		got.Rejected, got.Filtered = append(got.Rejected, b.Rejected...), got.Filtered+b.Filtered
	}
	got.Schema, got.Rows = stream.Schema().String(), strings.Join(rows, " ")
	return got, nil
}

// read checks that the size of chunks changes nothing.
func read(t testing.TB, file []byte, options format.ReadOptions, declared ...schema.Field) result {
	t.Helper()
	want, err := readOnce(file, options, declared)
	options.ChunkBytes = 1
	got, smallErr := readOnce(file, options, declared)
	if err != nil && smallErr != nil {
		return result{Err: err.Error()}
	}
	if diff := cmp.Diff(want, got); diff != "" || err != nil || smallErr != nil {
		t.Fatalf("in small chunks: %v, %v\n%s", err, smallErr, diff)
	}
	return want
}

func TestStoredValues(t *testing.T) {
	for _, c := range []struct{ cell, typ, want string }{
		{number(0, "12"), "int64", `12`},
		{number(0, "12.0"), "int64", `12`},
		{number(0, "1.2E+17"), "int64", `120000000000000000`},
		{number(0, "9007199254740993"), "int64", `9007199254740993`},
		{number(0, "1.1000000000000001"), "float64", `1.1`},
		{number(0, "0.30000000000000004"), "float64", `0.30000000000000004`},
		{number(1, "46095"), "date", `"2026-03-14"`},
		{number(1, "46095.5"), "datetime", `"2026-03-14T12:00:00"`},
		{number(1, "59"), "date", `"1900-02-28"`},
		{number(1, "60"), "string", `"1900-02-29"`},
		{number(1, "61"), "date", `"1900-03-01"`},
		{number(1, "-5"), "int64", `-5`},
		{number(1, "20260314"), "int64", `20260314`},
		{number(2, "46095"), "datetime", `"2026-03-14T00:00:00"`},
		{number(2, "46095.3958333333"), "datetime", `"2026-03-14T09:30:00"`},
		{number(2, "46095.99999999999"), "datetime", `"2026-03-15T00:00:00"`},
		{number(2, "46095.000001428889"), "datetime", `"2026-03-14T00:00:00.123456"`},
		{number(3, "0.395833333333333"), "string", `"09:30:00"`},
		{number(4, "1.5"), "string", `"36:00:00"`},
		{`<c t="d"><v>2026-03-14T09:30:00</v></c>`, "datetime", `"2026-03-14T09:30:00"`},
		{`<c t="b"><v>1</v></c>`, "bool", `true`},
		{`<c t="e"><f>1/0</f><v>#DIV/0!</v></c>`, "string", `"#DIV/0!"`},
		{`<c><f>1+1</f><v>2</v></c>`, "int64", `2`},
		{`<c t="str"><f>A1</f><v>12</v></c>`, "string", `"12"`},
		{`<c t="s"><v>0</v></c>`, "string", `"007"`},
		{`<c t="s"><v>1</v></c>`, "string", `""`},
		{`<c t="s"><v>2</v></c>`, "string", `"a b"`},
		{text("2026-03-14"), "string", `"2026-03-14"`},
		{text("a&amp;&#x41;&#66;\r\n<![CDATA[</row>]]>_x000D__x005F_x0041_"), "string", `"a&AB\n</row>\r_x0041_"`},
		{`<x:c note="a>b" t = 'inlineStr' ><!-- </row> --><x:is><x:t>v</x:t></x:is></x:c>`, "string", `"v"`},
	} {
		got := read(t, book(line(text("v")), line(c.cell)).packed(), format.ReadOptions{})
		if got.Schema != "v: "+c.typ || got.Rows != `{"v":`+c.want+"}" {
			t.Errorf("%s: %+v, want %s %s", c.cell, got, c.typ, c.want)
		}
	}
}

func TestNumbersAndDatesStoredAsTextGetANotice(t *testing.T) {
	file := book(
		line(text("n"), text("d"), text("code"), text("word")),
		line(text("12"), text("14.03.2026"), text("007"), text("12")),
		line(text("1,250.50"), text("15.03.2026"), text("12"), text("none")),
	).packed()
	if got := read(t, file, format.ReadOptions{}); strings.Count(got.Notices, "\n") != 2 || !strings.Contains(got.Notices, `"n" stays text`) {
		t.Errorf("%+v", got)
	}
	got := read(t, file, format.ReadOptions{}, schema.Field{Name: "n", Type: schema.Float64.Type()}, schema.Field{Name: "d", Type: schema.Date.Type()})
	if got.Notices != "" || !strings.HasSuffix(got.Rows, `{"n":1250.5,"d":"2026-03-15","code":"12","word":"none"}`) {
		t.Errorf("%+v", got)
	}
}

func TestANoticeQuotesItsExampleFromTheFirstChunk(t *testing.T) {
	rows := append([]string{line(text("n")), line(text("NA"))}, slices.Repeat([]string{line(number(0, "1"))}, 50)...)
	var notices string
	ctx := batch.WithNotices(t.Context(), func(n batch.Notice) { notices += n.Message })
	r, err := newReader(format.ReadOptions{ChunkBytes: 64})
	if err != nil {
		t.Fatal(err)
	}
	stream, err := r.Read(ctx, batchtest.Input("in", book(rows...).packed()), batch.Request{})
	if err != nil {
		t.Fatal(err)
	}
	defer stream.Close()
	for _, err := range stream.Batches() {
		if err != nil {
			t.Fatal(err)
		}
	}
	if !strings.Contains(notices, `has "NA" (in, row 2)`) {
		t.Errorf("the notices are %q", notices)
	}
}

func TestThe1904DateSystem(t *testing.T) {
	file := book(line(text("v")), line(number(1, "0")), line(number(1, "44633"))).with(parts{
		"xl/workbook.xml": `<workbook><workbookPr date1904="true"/><sheets><sheet name="One" r:id="a"/></sheets></workbook>`,
	})
	if got := read(t, file.packed(), format.ReadOptions{}); got.Rows != `{"v":"1904-01-01"} {"v":"2026-03-14"}` {
		t.Errorf("%+v", got)
	}
}

func TestNumberFormats(t *testing.T) {
	for code, want := range map[string]meaning{
		"General": quantity, `#,##0.00 "days";[Red]-#,##0`: quantity, `0\ \h`: quantity, "0.0 m": quantity, "0.00E+00": quantity,
		`_-* #,##0_-;[$-409]@`: quantity, "@": quantity, "mmm-yy": date, "mmmm": date, `[$-F800]dddd\,\ mmmm\ dd\,\ yyyy`: date,
		"YYYY-MM-DD HH:MM:SS.000": dateTime, `yyyy-mm-dd hh:mm "UTC"`: instant, "h:mm AM/PM": timeOfDay, "mm:ss.0": timeOfDay, "[h]:mm": duration,
	} {
		if got := meaningOf(code); got != want {
			t.Errorf("%s means %d, want %d", code, got, want)
		}
	}
}

func TestFormulaWithoutAValueIsABadRow(t *testing.T) {
	got := read(t, book(
		line(text("k"), text("v")),
		line(number(0, "1"), `<c><f>A2&amp;1</f><v/></c>`),
		line(number(0, "2"), `<c t="str"><f>""</f><v></v></c>`),
	).packed(), format.ReadOptions{})
	if bad := got.Rejected; got.Rows != `{"k":2,"v":null}` || len(bad) != 1 || bad[0].Row != 2 || bad[0].Column != "v" ||
		!strings.Contains(bad[0].Cause, "B2") || string(bad[0].Record) != `{"k":"1","v":"=A2&1"}` {
		t.Errorf("%+v", got)
	}
}

func TestTheTableInASheet(t *testing.T) {
	at := func(name, v string) string { return fmt.Sprintf(`<c r="%s" t="str"><v>%s</v></c>`, name, v) }
	file := book(
		line(at("B2", "Report")),
		line(at("B4", "a"), text("b"), text("c")),
		line(at("B5", "x"), number(0, "1"), number(0, "2")),
		line(at("B7", "y"), number(0, "3"), `<c t="e"><v>#N/A</v></c>`),
		line(at("B8", "Printed")),
		`<row r="9"><c r="Z9" s="1"/></row>`,
	).packed()
	const rows = `{"a":"x","b":1,"c":2} {"a":null,"b":null,"c":null} {"a":"y","b":3,"c":null}`
	const footer = ` {"a":"Printed","b":null,"c":null}`
	for _, c := range []struct {
		options      format.ReadOptions
		want, notice string
		filtered     int64
	}{
		{format.ReadOptions{}, rows + footer, "--header-row", 1},
		{format.ReadOptions{HeaderRow: "4", SkipFooter: 1}, rows, "#N/A", 0},
		{format.ReadOptions{KeepEmptyRows: true}, rows + footer + ` {"a":null,"b":null,"c":null}`, "", 0},
		{format.ReadOptions{Range: "C4:D5"}, `{"b":1,"c":2}`, "", 0},
		{format.ReadOptions{Range: "B5:C5", NoHeader: true, Text: true}, `{"column_1":"x","column_2":"1"}`, "", 0},
	} {
		if got := read(t, file, c.options); got.Rows != c.want || !strings.Contains(got.Notices, c.notice) || got.Filtered != c.filtered {
			t.Errorf("%+v: %+v", c.options, got)
		}
	}
}

func TestSheetChoice(t *testing.T) {
	file := book(line(text("first"))).with(parts{
		"xl/workbook.xml": `<workbook><sheets><sheet name="Old" state="hidden" r:id="a"/><sheet name="1" r:id="b"/></sheets></workbook>`,
		"xl/b.xml":        sheetXML(line(text("second"))),
	}).packed()
	for name, want := range map[string]string{"": "second", "old": "first", "1": "second", "2": "second"} {
		got := read(t, file, format.ReadOptions{Sheet: name})
		if got.Schema != want+": string" || strings.Contains(got.Notices, "--sheet") != (name == "") {
			t.Errorf("%q: %+v", name, got)
		}
	}
	if got := read(t, file, format.ReadOptions{Sheet: "New"}); !strings.Contains(got.Err, `["Old" "1"]`) {
		t.Errorf("%+v", got)
	}
}

func TestOnlyTheStylesOfCellsCount(t *testing.T) {
	styles := `<x:styleSheet><x:numFmts><x:numFmt formatCode = '&quot;day&quot;[>1]0' numFmtId="164"/><x:numFmt numFmtId="165" formatCode="d&#46;m"></x:numFmt></x:numFmts>` +
		`<x:cellStyleXfs><x:xf numFmtId="14"/></x:cellStyleXfs><x:cellXfs><!-- <xf numFmtId="14"/> --><x:xf/><x:xf numFmtId="164"></x:xf><x:xf xfId="0" numFmtId="165"/></x:cellXfs>` +
		`<x:dxfs><x:dxf><x:numFmt numFmtId="164" formatCode="yyyy"/></x:dxf></x:dxfs></x:styleSheet>`
	file := book(line(text("a"), text("b"), text("c")), line(number(0, "46095"), number(1, "46095"), number(2, "46095")))
	if got := read(t, file.with(parts{"xl/styles.xml": styles}).packed(), format.ReadOptions{}); got.Rows != `{"a":46095,"b":46095,"c":"2026-03-14"}` {
		t.Errorf("%+v", got)
	}
	if got := read(t, file.with(parts{"xl/styles.xml": styles[:200]}).packed(), format.ReadOptions{}); !strings.Contains(got.Err, "damaged") {
		t.Errorf("cut off: %+v", got)
	}
}

func TestUnreadableFiles(t *testing.T) {
	good := book(line(text("v")), line(number(0, "12345"))).packed()
	var huge bytes.Buffer
	archive := zip.NewWriter(&huge)
	_, _ = archive.CreateRaw(&zip.FileHeader{Name: "xl/a.xml", UncompressedSize64: maxUnpackedBytes + 1})
	_ = archive.Close()
	for _, c := range []struct {
		file []byte
		want string
	}{
		{nil, "empty"},
		{[]byte("a,b\n1,2\n"), "--from"},
		{[]byte("\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1"), "password"},
		{good[:len(good)/2], "damaged"},
		{bytes.Replace(good, []byte("12345"), []byte("12346"), 1), "checksum"},
		{huge.Bytes(), "2 GiB"},
		{parts{"word/document.xml": ""}.packed(), "no xlsx workbook"},
		{book().packed(), "empty"},
		{book().with(parts{"xl/a.xml": "<worksheet><sheetData>" + line(text("v"))}).packed(), "damaged"},
		{book(`<row><c><v>1</v>`).packed(), "damaged"},
		{book(line(`<c t="s"><v>3</v></c>`)).packed(), "damaged"},
		{book(line(number(0, "x"))).packed(), "damaged"},
		{book(line(text("&nbsp;"))).packed(), "damaged"},
		{book(line(text("\xe9"))).packed(), "UTF-8"},
		{book(`<row r="2"/><row r="2"/>`).packed(), "row 2 follows"},
		{book(line(`<c r="B1"/><c r="A1"/>`)).packed(), "out of place"},
		{book(line(text("v")), line(`<c r="XFD1048576"><v>1</v></c>`)).packed(), "--range"},
	} {
		if got := read(t, c.file, format.ReadOptions{}); !strings.Contains(got.Err, c.want) || !strings.HasPrefix(got.Err, "in") {
			t.Errorf("error %q, want %q", got.Err, c.want)
		}
	}
}

type unreadable struct{ batch.RandomAccess }

func (unreadable) Size() int64                       { return 100 }
func (unreadable) ReadAt([]byte, int64) (int, error) { return 0, fs.ErrPermission }

func TestAFailedReadIsNotBlamedOnTheFormat(t *testing.T) {
	if _, err := sheetNames(unreadable{}); !errors.Is(err, fs.ErrPermission) {
		t.Errorf("got %v", err)
	}
}

func FuzzSheet(f *testing.F) {
	f.Add(line(text("a&amp;_x0041_"), number(2, "1.5")) + `<row r="3"><c r="B3" t="s"><f>1</f><v>2</v></c></row>`)
	f.Fuzz(func(_ *testing.T, rows string) {
		_, _ = readOnce(book(rows).packed(), format.ReadOptions{Range: "A1:Z99", ChunkBytes: 512}, nil) // it must only not panic
		for markup := (&tags{text: []byte(rows)}); markup.next(); {
			markup.decoded(markup.attribute("r"))
			markup.appendContent(nil)
		}
	})
}
