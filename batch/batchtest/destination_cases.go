package batchtest

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/partition"
)

var destinationCases = []struct {
	name string
	test func(place)
}{
	{"rerun", place.testRerun},
	{"neighbours stay", place.testNeighboursStay},
	{"day that became empty", place.testNowEmptyDay},
	{"failed export", place.testFailedExport},
	{"late row", place.testLateRow},
	{"replace without a window", place.testReplaceTouched},
	{"shrinking", place.testShrinking},
	{"offsets", place.testOffsets},
	{"short day", place.testShortDay},
	{"wall clock", place.testWallClock},
	{"null time", place.testNullTime},
	{"odd values", place.testOddValues},
	{"upsert", place.testUpsert},
	{"stored types", place.testStoredTypes},
	{"new column", place.testNewColumn},
	{"widen", place.testWiden},
	{"listing", place.testListing},
	{"bad row commits nothing", place.testBadRow},
	{"rival replacements", place.testRivalReplacements},
	{"rival appends", place.testRivalAppends},
	{"rival first writes", place.testRivalFirstWrites},
}

const threeDays CSV = "at,v\n2026-03-01T10:00:00Z,1\n2026-03-02T10:00:00Z,2\n2026-03-03T00:00:00Z,3\n"

func (p place) testRerun() {
	for range 2 {
		p.write(threeDays, p.daily("2026-03-01..2026-03-03", ""))
		p.expect(1, 2, 3)
	}
	p.expectIn(p.daily("2026-03-02", ""), 2)
	p.expectIn(p.daily("2026-04-01", ""))
}

func (p place) testNeighboursStay() {
	p.write(threeDays, p.daily("", ""))
	report := p.write("at,v\n2026-03-02T23:59:59Z,20\n2026-03-03T00:00:00Z,30\n", p.daily("2026-03-02", ""), "outside-window")
	if report.RowsWritten != 1 || report.RowsFiltered != 1 {
		p.Errorf("the report is %+v, want one row written and one filtered", report)
	}
	p.expect(1, 20, 3)
}

func (p place) testNowEmptyDay() {
	const oneDay = "at,v\n2026-03-01T01:00:00Z,10\n"
	p.write(threeDays, p.daily("", ""))
	scope := p.daily("2026-03-01..2026-03-02", "")
	p.refuse(oneDay, scope, "--allow-empty")
	p.expect(1, 2, 3)
	scope.AllowEmpty = true
	p.write(oneDay, scope, "shrinks")
	p.expect(10, 3)
}

func (p place) testFailedExport() {
	p.write(threeDays, p.daily("", ""))
	p.refuse("at,v\n", p.daily("2026-03-01", ""), "--allow-empty")
	p.expect(1, 2, 3)
}

func (p place) testLateRow() {
	const late = "at,v\n2026-03-04T05:00:00Z,5\n2026-03-03T05:00:00Z,4\n"
	p.write(threeDays, p.daily("", ""))
	p.refuse(late, p.daily("", ""), "--mode")
	p.expect(1, 2, 3)
	p.write(late, p.daily("", batch.Append))
	p.expectIn(p.daily("2026-03-03", ""), 3, 4)
	p.write("at,v\n2026-03-05T05:00:00Z,6\n", p.daily("", ""))
	p.expect(1, 2, 3, 4, 5, 6)
}

func (p place) testReplaceTouched() {
	p.write(threeDays, p.daily("", ""))
	p.write("at,v\n2026-03-01T05:00:00Z,10\n2026-03-03T05:00:00Z,30\n", p.daily("", batch.Replace))
	p.expect(10, 2, 30)
}

func (p place) testShrinking() {
	p.write(threeDays+"2026-03-03T01:00:00Z,4\n", p.daily("", ""))
	report := p.write("at,v\n2026-03-03T05:00:00Z,30\n", p.daily("2026-03-03", ""), "shrinks")
	if message := report.Notices[0].Message; !strings.Contains(message, "from 2 rows to 1") {
		p.Errorf("the notice %q lacks the counts", message)
	}
	p.expect(1, 2, 30)
}

func (p place) testOffsets() {
	p.write("at,v\n2025-05-07T01:00:00+09:00,1\n2025-05-07T00:00:00Z,2\n", p.daily("", ""))
	p.expectIn(p.daily("2025-05-06", ""), 1)
	p.write("at,v\n2025-05-06T12:00:00Z,3\n", p.daily("", batch.Replace))
	p.expect(2, 3)
}

func (p place) testShortDay() {
	p.write("at,v\n2025-03-29T22:59:59Z,0\n2025-03-29T23:00:00Z,1\n2025-03-30T21:59:59Z,2\n2025-03-30T22:00:00Z,3\n", ScopeOf(p, "at:day", "Europe/Berlin", ""))
	day := ScopeOf(p, "at:day", "Europe/Berlin", "2025-03-30")
	p.expectIn(day, 1, 2)
	p.expectIn(p.daily("2025-03-30", ""), 2, 3)
	p.write("at,v\n2025-03-30T12:00:00Z,4\n", day, "shrinks")
	p.expect(0, 4, 3)
}

func (p place) testWallClock() {
	p.write("at,v\n2026-02-28 23:30:00,1\n2026-03-01 00:30:00,2\n", ScopeOf(p, "at:month", "Asia/Tokyo", ""))
	p.write("at,v\n2026-03-31 23:59:59,3\n", ScopeOf(p, "at:month", "Asia/Tokyo", "2026-03"))
	p.expect(1, 3)
}

func (p place) testNullTime() {
	p.write(threeDays, p.daily("", ""))
	p.refuse(threeDays+",4\n", p.daily("", batch.Append), "null")
	p.expect(1, 2, 3)
}

func (p place) testOddValues() {
	values := []string{`""`, "", partition.NullName, "../x", "007", "7", "de", "DE", "de ", "50%", "a=b/c", "null", "São Paulo", "."}
	var text strings.Builder
	var want []string
	for v, value := range values {
		fmt.Fprintf(&text, "%s,%d\n", value, v)
		spelled := `"` + strings.Trim(value, `"`) + `"`
		if value == "" {
			spelled = "null"
		}
		want = append(want, fmt.Sprintf(`{"p":%s,"v":%d}`, spelled, v))
	}
	p.write(CSV("p,v\n"+text.String()), ScopeOf(p, "p", "", ""), anyNotices)
	p.expectRows("p,v", want...)
	p.write("p,v\nde,6\n", ScopeOf(p, "p", "", "de"))
	p.write("p,v\n007,4\n", ScopeOf(p, "p", "", "007"))
	p.write("p,v\n,1\n", ScopeOf(p, "p", "", partition.NullName))
	p.expectRows("p,v", want...)
	p.expectIn(ScopeOf(p, "p", "", "DE"), 7)
}

func (p place) testUpsert() {
	scope := p.daily("", batch.Upsert)
	scope.Keys = []string{"k"}
	p.write("at,k,name,v\n2026-03-01,1,cap,1\n2026-03-01,2,hat,2\n2026-03-02,3,tie,3\n", scope)
	for range 2 {
		p.write("at,k,v\n2026-03-01,2,19\n2026-03-01,4,40\n2026-03-01,2,20\n", scope, anyNotices)
		p.expectRows("name,v", `{"name":"cap","v":1}`, `{"name":"hat","v":20}`, `{"name":"tie","v":3}`, `{"name":null,"v":40}`)
	}
	p.refuse("at,k,v\n2026-03-01,,5\n", scope, "null")
}

func (p place) testStoredTypes() {
	p.write("at,code,v\n2026-03-01,x,1\n", p.daily("", ""))
	p.write("V,code,at\n2,1.50,2026-03-02\n", p.daily("", ""))
	p.refuse("at,code,v\n2026-03-03,y,007\n", p.daily("", ""), "007")
	p.refuse("at,code,v\n2026-03-03,y,2.75\n", p.daily("", ""), "2.75")
	p.refuse("at,code,v\n2026-03-03,y,2.75\n", p.daily("", ""), "--widen")
	p.expectRows("code,v", `{"code":"x","v":1}`, `{"code":"1.50","v":2}`)
}

func (p place) testNewColumn() {
	scope := p.daily("", "")
	p.write("at,v\n2026-03-02,1\n", scope)
	scope.Extra = batch.KeepExtra
	p.write("at,note,v\n2026-03-03,x,2\n", scope, anyNotices)
	p.write("at,v\n2026-03-01,3\n", scope)
	p.write("at,v,note\n2026-03-02,4,1.50\n", p.daily("", batch.Append))
	scope.Extra = batch.DropExtra
	p.write("at,v,other\n2026-03-04,5,y\n", scope, anyNotices)
	p.expectRows("v,note", `{"v":1,"note":null}`, `{"v":2,"note":"x"}`, `{"v":3,"note":null}`, `{"v":4,"note":"1.50"}`, `{"v":5,"note":null}`)
}

func (p place) testWiden() {
	scope := p.daily("", "")
	p.write("at,v,big,later\n2026-03-01,1,9007199254740993,\n", scope)
	scope.Widen = true
	p.refuse("at,v,big\n2026-03-02,2.75,0.5\n", scope, "9007199254740993")
	p.expect(1)
	p.write("at,v,later\n2026-03-02,2.75,5\n", scope, anyNotices)
	p.expectRows("v,later", `{"v":1.0,"later":null}`, `{"v":2.75,"later":5}`)
}

func (p place) testListing() {
	p.write(threeDays+"2026-03-01T11:00:00Z,4\n2026-04-01T00:00:00Z,5\n", p.daily("", ""))
	for scheme, want := range map[string]string{
		"at:day":   "[{2026-03-01 2} {2026-03-02 1} {2026-03-03 1} {2026-04-01 1}]",
		"at:month": "[{2026-03 4} {2026-04 1}]",
	} {
		if got, err := p.destination.Partitions(p.Context(), ScopeOf(p, scheme, "", "").Scheme); err != nil || fmt.Sprint(got) != want {
			p.Errorf("the partitions by %s are %v, %v; want %s", scheme, got, err, want)
		}
	}
}

func (p place) testBadRow() {
	p.write(threeDays, p.daily("", ""))
	rows := strings.Repeat("2026-03-01T10:00:00Z,10\n2026-03-02T10:00:00Z,20\n", 30_000)
	p.refuse(CSV("at,v\n"+rows+"2026-03-03T10:00:00Z,3,0\n"), p.daily("2026-03-01..2026-03-03", ""), "60002")
	p.expect(1, 2, 3)
}

const rivals = 4

// race starts several runs at once and returns their errors.
func (p place) race(job func(rival int) (CSV, batch.Scope)) []error {
	errs := make([]error, rivals)
	var runs sync.WaitGroup
	for rival := range rivals {
		text, scope := job(rival)
		runs.Go(func() { _, errs[rival] = p.try(text, scope) })
	}
	runs.Wait()
	return errs
}

func dayOf(day, v, rows int) CSV {
	return CSV("at,v\n" + strings.Repeat(fmt.Sprintf("2026-03-%02dT10:00:00Z,%d\n", day, v), rows))
}

func (p place) testRivalReplacements() {
	const rows = 500
	p.write(threeDays, p.daily("", ""))
	day := p.daily("2026-03-02", "")
	if err := errors.Join(p.race(func(rival int) (CSV, batch.Scope) { return dayOf(2, rival, rows), day })...); err != nil {
		p.Fatal(err)
	}
	got := p.read(day, "v")
	if count, runs := len(got), len(slices.Compact(got)); count != rows || runs != 1 {
		p.Errorf("the day has %d rows from %d runs, want %d from one", count, runs, rows)
	}
}

func (p place) testRivalAppends() {
	p.write(threeDays, p.daily("", ""))
	if err := errors.Join(p.race(func(rival int) (CSV, batch.Scope) { return dayOf(2, 10+rival, 1), p.daily("", batch.Append) })...); err != nil {
		p.Fatal(err)
	}
	p.expect(1, 2, 3, 10, 11, 12, 13)
}

// testRivalFirstWrites has pairs of runs create the destination with the same new day.
func (p place) testRivalFirstWrites() {
	var winners []int
	for rival, err := range p.race(func(rival int) (CSV, batch.Scope) { return dayOf(1+rival/2, rival, 1), p.daily("", "") }) {
		if err == nil {
			winners = append(winners, rival)
		} else if !errors.Is(err, batch.ErrNeedsMode) {
			p.Fatal(err)
		}
	}
	if len(winners) != rivals/2 {
		p.Fatalf("the runs %v succeeded, want one of each pair", winners)
	}
	p.expect(winners...)
}
