package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
)

// result is one tool's median time and highest peak for one job.
type result struct {
	Name    string
	Seconds float64
	PeakMiB int64
	Bytes   int64
}

func bySeconds(a, b result) int { return cmp.Compare(a.Seconds, b.Seconds) }

// results holds Weft's and then the other tools'.
type results []result

func (r results) fastestOther() (result, bool) {
	if len(r) < 2 {
		return result{}, false
	}
	return slices.MinFunc(r[1:], bySeconds), true
}

// ratio is the fastest other tool's time over Weft's, or zero.
func (r results) ratio() float64 {
	if other, ok := r.fastestOther(); ok {
		return other.Seconds / r[0].Seconds
	}
	return 0
}

// isSettled reports whether Weft leads so far, over so slow a peer, that a larger size would take minutes to show nothing new.
func (r results) isSettled() bool {
	const lead = 4
	other, _ := r.fastestOther()
	return r.ratio() > lead && other.Seconds > longSeconds
}

// matrix holds the results by job and size.
type matrix map[string]map[string]results

func loadMatrix(path string) (m matrix) {
	text, err := os.ReadFile(path)
	check(err)
	check(json.Unmarshal(text, &m))
	return m
}

func (m matrix) save(path string) {
	text, err := json.Marshal(m)
	check(err)
	check(os.WriteFile(path, text, 0o666))
}

func (m matrix) add(job string, s size, r results) {
	if m[job] == nil {
		m[job] = map[string]results{}
	}
	m[job][s.name] = r
}

// print writes a Markdown table with a column for each size, the lowest ratio first.
func (m matrix) print(out io.Writer, jobs []string, sizes []size) {
	main := sizes[max(0, slices.IndexFunc(sizes, func(s size) bool { return !s.isTiny() }))]
	rank := func(job string) float64 { return cmp.Or(m[job][main.name].ratio(), 1e9) }
	jobs = slices.SortedStableFunc(slices.Values(jobs), func(a, b string) int { return cmp.Compare(rank(a), rank(b)) })
	header := []string{"Job"}
	for _, s := range sizes {
		if header = append(header, s.name); s == main {
			header = append(header, "Beside (s)", "Size")
		}
	}
	fmt.Fprintf(out, "| %s |\n%s|\n", strings.Join(header, " | "), strings.Repeat("|---", len(header)))
	for _, job := range jobs {
		cells := []string{job}
		for _, s := range sizes {
			r := m[job][s.name]
			if cells = append(cells, r.summary(s)); s == main {
				cells = append(cells, r.others(), r.relativeSize())
			}
		}
		fmt.Fprintf(out, "| %s |\n", strings.Join(cells, " | "))
	}
}

func (r results) summary(s size) (text string) {
	if len(r) == 0 {
		return ""
	}
	if len(r) > 1 {
		text = fmt.Sprintf("**%.2f**, ", r.ratio())
	}
	if s.isTiny() {
		return fmt.Sprintf("%s%.0f ms", text, 1000*r[0].Seconds)
	}
	return fmt.Sprintf("%s%.3g s, %d MiB", text, r[0].Seconds, r[0].PeakMiB)
}

func (r results) others() string {
	var times []string
	for _, other := range r[min(1, len(r)):] {
		times = append(times, fmt.Sprintf("%s %.3g", other.Name, other.Seconds))
	}
	return strings.Join(times, ", ")
}

// relativeSize is the size of Weft's output over that of the first other tool.
func (r results) relativeSize() string {
	if len(r) < 2 || r[0].Bytes == 0 || r[1].Bytes == 0 {
		return ""
	}
	return fmt.Sprintf("%.2f", float64(r[0].Bytes)/float64(r[1].Bytes))
}
