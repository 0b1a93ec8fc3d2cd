package csvfmt_test

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/weft-data/weft/format"
)

const clean = "{'id':1,'city':'Oslo','sum':1250.5} {'id':2,'city':'Lima','sum':3.25}"

type options = format.ReadOptions

func says(parts ...string) []string { return parts }

func utf16(text string, bom unicode.BOMPolicy) string {
	encoded, _ := unicode.UTF16(unicode.LittleEndian, bom).NewEncoder().String(text)
	return encoded
}

func TestDialects(t *testing.T) {
	runCases(t, []readCase{
		{name: "bom and crlf", text: "\ufeffid,city,sum\r\n1,Oslo,1250.50\r\n2,Lima,3.25\r\n", rows: clean},
		{name: "utf-16 and tabs", text: utf16("id\tcity\tsum\r\n1\tOslo\t1250.50\r\n2\tLima\t3.25\r\n", unicode.UseBOM), rows: clean},
		{name: "cr only", text: "id,city,sum\r1,Oslo,1250.50\r2,Lima,3.25", rows: clean},
		{name: "mixed line ends", text: "id|city|sum\r\r\n1|Oslo|1250.50\n\n2|Lima|3.25\r", rows: clean},
		{name: "all quoted", text: `"id","city","sum"` + "\n" + `"1","Oslo","1,250.50"` + "\n" + `"2","Lima" ,"3.25"`, rows: clean},
		{name: "decimal commas", text: "id;city;sum\n1;Oslo;1.250,50\n2;Lima;3,25\n", rows: clean},
		{name: "sep line", text: "sep=:\nid:city:sum\n1:Oslo:1250.50\n2:Lima:3.25\n", rows: clean},
		{name: "spaces", text: "id, city, sum\n1, \"Oslo\", \"1,250.50\"\n  \n2, Lima , 3.25\n", rows: clean},
		{name: "wide delimiter", text: "id§city§sum\n1§\"Oslo\"§1250.50\n2§Lima§3.25\n", options: options{Delimiter: "§"}, rows: clean},
		{name: "single quotes", text: "id,city,sum\n1,'Oslo','1,250.50'\n2,Lima,3.25\n", options: options{Quote: "'"}, rows: clean},
		{name: "text keeps its spaces", text: "k,v\n a , 1 \n", rows: "{'k':' a ','v':1}"},
		{name: "commas in a semicolon file", text: "name, first;v\nDoe, J;1,5\n", rows: "{'name, first':'Doe, J','v':1.5}"},
		{name: "two delimiters fit", text: "a,b;c\nd,e;f\n", rows: "{'a,b':'d,e','c':'f'}", says: says("--delimiter")},
		{name: "semicolons in a comma file", text: "k,v\na;b;c,1\nd;e;f,2\n", rows: "{'k':'a;b;c','v':1} {'k':'d;e;f','v':2}"},
		{name: "separators in one column", text: "v\na\nb;c\nd|e\n", rows: "{'v':'a'} {'v':'b;c'} {'v':'d|e'}"},
		{name: "decimal commas in one column", text: "v\n1,5\n2,5\n", says: says("line 2", "--delimiter")},
		{name: "declared commas in one column", text: "v\n1,5\n2,5\n", options: options{Decimal: ","}, rows: "{'v':1.5} {'v':2.5}"},
		{name: "inch mark", text: "k,v\na,3\" wide\nb,\"x,\"\"y\"\"\"\n", rows: `{'k':'a','v':'3\' wide'} {'k':'b','v':'x,\'y\''}`},
		{name: "text after a quote", text: "k,v\na,\"Al\" Y\nb,c\n", rows: "{'k':'b','v':'c'}", says: says("line 2", "--quote none", `"a,\"Al\" Y"`)},
		{name: "no quotes", text: "k,v\na,\"Al\" Y\nb,\"\n", options: options{Quote: "none"}, rows: `{'k':'a','v':'\'Al\' Y'} {'k':'b','v':'\''}`},
		{name: "unclosed quote", text: "k,v\na,\"open\nb,2\n", rows: `{"k":"b","v":2}`, says: says("line 2", "never closed")},
		{name: "unclosed quote in the header", text: "k,\"v\na,1\n", says: says("line 1", "never closed")},
		{name: "backslashes unasked", text: "k,v\na\\,b,1\n", says: says("--escape")},
		{
			name: "backslashes", text: "k,v\na\\,b\\\\,1\n\"c\\\"\",\\N\nC:\\dir\\\n,2\n", options: options{Escape: `\`},
			rows: `{'k':'a,b\\','v':1} {'k':'c\'','v':null} {'k':'C:\\dir\n','v':2}`, says: says("read as null"),
		},
		{name: "windows-1252 unasked", text: "k,v\n1,caf\xe9\n2,tea\n", rows: "{'k':2,'v':'tea'}", says: says("line 2", "--encoding", `caf\\xE9`)},
		{name: "windows-1252", text: "k,v\n1,caf\xe9\n", options: options{Encoding: "windows-1252"}, rows: "{'k':1,'v':'café'}"},
		{name: "bad bytes in the header", text: "k,caf\xe9\n1,2\n", says: says("line 1", "--encoding")},
		{name: "utf-16 without a mark", text: utf16("k,v\n1,2\n", unicode.IgnoreBOM), says: says("--encoding")},
	})
}

func TestHeaders(t *testing.T) {
	const body = "id,city,sum\n1,Oslo,1250.50\n2,Lima,3.25\n"
	runCases(t, []readCase{
		{name: "title", text: "Sales report,,\n,,\n" + body, rows: clean, says: says("line 1", "Sales report", "--header-row")},
		{name: "titles without separators", text: "Sales\n\"Q1\" only\n\nBy city\n" + body, rows: clean, says: says("lines 1-4")},
		{name: "title with the other separator", text: "Sales, March\nid;city;sum\n1;Oslo;1.250,50\n2;Lima;3,25\n", rows: clean, says: says("line 1")},
		{name: "labels above a gap", text: "Sales,,\nDate:,2026-03-14,\n,,\n" + body, rows: clean, says: says("lines 1-2")},
		{name: "title above spaced names", text: "Sales\n" + strings.ReplaceAll(body, ",", ", "), rows: clean, says: says("line 1")},
		{name: "names with commas are no header", text: "name\nDoe, Jane\nRoe, Rick\n", says: says("line 2", "--delimiter")},
		{name: "leading blank lines", text: strings.Repeat("\n", 100) + body, rows: clean},
		{name: "header row", text: "a,b,c\n\"open\n" + body, options: options{HeaderRow: "3"}, rows: clean},
		{name: "header row past the end", text: body, options: options{HeaderRow: "9"}, says: says("--header-row 9")},
		{name: "two header rows", text: ",sales,\nid,net,gross\n1,2,3\n", options: options{HeaderRow: "1-2"}, rows: "{'id':1,'sales net':2,'sales gross':3}"},
		{name: "second header", text: "k,w\n,kg\na,1\nb,2\n", rows: "{'k':null,'w':'kg'} {'k':'a','w':'1'} {'k':'b','w':'2'}", says: says("--header-row 1-2")},
		{name: "no header unasked", text: "1,Oslo\n2,Lima\n", rows: "{'1':2,'Oslo':'Lima'}", says: says("--no-header")},
		{name: "no header", text: "1,a\n2,\n", options: options{NoHeader: true}, rows: "{'column_1':1,'column_2':'a'} {'column_1':2,'column_2':null}"},
		{name: "years as names", text: "k,2025,2026\na,1,2\n", rows: "{'k':'a','2025':1,'2026':2}"},
		{name: "repeated names", text: "q, q,q_2,,column_4\n1,2,3,4,5\n", rows: "{'q':1,'q_3':2,'q_2':3,'column_4_2':4,'column_4':5}", says: says("q_3", "no name")},
		{name: "trailing separator", text: strings.ReplaceAll(body, "\n", ",\n"), rows: clean, says: says("column 4")},
		{name: "many trailing separators", text: strings.ReplaceAll(body, "\n", ",,,,,,\n"), rows: clean, says: says("column 9")},
		{name: "trailing separator in the header", text: strings.Replace(body, "\n", ",\n", 1), rows: clean, says: says("column 4")},
		{name: "trailing separator in the rows", text: "id,city,sum\n1,Oslo,1250.50,\n2,Lima,3.25,\n", rows: clean, says: says("column 4")},
		{name: "unnamed last column with a value", text: "k,\na,\nb,x\n", rows: "{'k':'a','column_2':null} {'k':'b','column_2':'x'}", says: says("no name")},
		{name: "short header is no title", text: "k,v\na,1,2\nb,3,4\n", says: says("a.csv, line 2", "3 values")},
		{name: "header alone", text: "k,v", types: "k: string, v: string"},
		{name: "zero bytes", says: says("a.csv is empty")},
		{name: "range", text: "\"a\nb\"\n\nx,id,city,sum,y\nx,1,Oslo,1250.50\nx,2,Lima,3.25,y,z\nTotal,3\n", options: options{Range: "B3:D5"}, rows: clean},
		{name: "range of spaced rows", text: "k, v\na, \"b\nc\"\nd, e\nf, g\n", options: options{Range: "A1:B3"}, rows: `{'k':'a','v':'b\nc'} {'k':'d','v':'e'}`},
		{name: "too many columns", text: strings.Repeat("a,", 16384) + "a\n", says: says("16384")},
	})
}

func TestRowsAndFooters(t *testing.T) {
	const body = "id,city,sum\n1,Oslo,1250.50\n2,Lima,3.25\n"
	runCases(t, []readCase{
		{name: "short row", text: "k,v,w\na,1,2\nb,3\n", rows: "{'k':'a','v':1,'w':2}", says: says("line 3", "--ragged pad", `"b,3"`)},
		{name: "padded", text: "k,v,w\nb,3\nc\n", options: options{PadRagged: true}, rows: "{'k':'b','v':3,'w':null} {'k':'c','v':null,'w':null}"},
		{name: "shifted row", text: "k,v\na,\nDoe, J,\nb,\n", rows: "{'k':'a','v':null} {'k':'b','v':null}", says: says("line 3")},
		{name: "row of nulls", text: "k,v\n,\n,,,\na,1\n", rows: "{'k':null,'v':null} {'k':null,'v':null} {'k':'a','v':1}"},
		{name: "empty rows at the end", text: body + strings.Repeat(",,\r\n\r\n", 40), rows: clean, says: says("40 empty rows", "--keep-empty-rows")},
		{name: "empty rows kept", text: "k,v\na,1\n,\n\n", options: options{KeepEmptyRows: true}, rows: "{'k':'a','v':1} {'k':null,'v':null}"},
		{name: "one column", text: "v\n\n1\n\n2\n\n", rows: "{'v':null} {'v':1} {'v':null} {'v':2}", says: says("1 empty row")},
		{name: "empty is not null", text: "k,v,n\na,\"\",\"\"\nb,,1\n", rows: "{'k':'a','v':'','n':null} {'k':'b','v':null,'n':1}"},
		{name: "footer", text: body + "Printed on Monday\n,,\n\n", options: options{SkipFooter: 1}, rows: clean},
		{name: "footer after a gap", text: body + "\nSum,,3\nPrinted \"now\"", options: options{SkipFooter: 3}, rows: clean},
		{name: "footer unasked", text: body + "Printed on Monday\n", rows: clean, says: says("line 4", "--skip-footer")},
		{
			name: "notes in any column", text: "a,b,c,d\nx,y,1,2\n,See,,\n,,,below\n", says: says("line 3", "--skip-footer 2"),
			rows: "{'a':'x','b':'y','c':1,'d':'2'} {'a':null,'b':'See','c':null,'d':null} {'a':null,'b':null,'c':null,'d':'below'}",
		},
		{name: "more footer than rows", text: body, options: options{SkipFooter: 9}},
		{
			name: "totals row", text: "k,n\na,2\nb,3\nTotal,5\n",
			rows: "{'k':'a','n':2} {'k':'b','n':3} {'k':'Total','n':5}", says: says("line 4", "Total", "--skip-footer 1"),
		},
	})
}

func TestBadOptions(t *testing.T) {
	for flag, bad := range map[string]options{
		"--delimiter": {Delimiter: "::"}, "--quote": {Quote: "«"}, "--escape": {Delimiter: "/", Escape: "/"}, "--header-row": {HeaderRow: "3-2"},
		"--no-header": {HeaderRow: "1", NoHeader: true}, "--range": {Range: "F1:A2"}, "--decimal": {Decimal: ";"},
		"--date-format": {DateFormat: "DD/MM"}, "--encoding": {Encoding: "klingon"}, "--skip-footer": {SkipFooter: -1},
	} {
		runCases(t, []readCase{{name: flag, text: "k\n1\n", options: bad, says: says(flag)}})
	}
}
