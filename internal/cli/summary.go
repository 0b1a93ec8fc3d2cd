package cli

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/pipeline"
)

func summary(report pipeline.Report, rejects string, took time.Duration) string {
	line := fmt.Sprintf("wrote %s to %s in %.2f s", countOf(report.RowsWritten, "row"), report.Destination, took.Seconds())
	if report.RowsRead == report.RowsWritten {
		return line
	}
	counts := []string{grouped(report.RowsRead) + " read"}
	if report.RowsFiltered > 0 {
		counts = append(counts, grouped(report.RowsFiltered)+" filtered")
	}
	if report.RowsRejected > 0 {
		counts = append(counts, grouped(report.RowsRejected)+" rejected into "+rejects)
	}
	return fmt.Sprintf("%s (%s)", line, strings.Join(counts, ", "))
}

func countOf(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return grouped(n) + " " + noun
}

func grouped(n int64) string {
	if n < 1000 {
		return strconv.FormatInt(n, 10)
	}
	return fmt.Sprintf("%s,%03d", grouped(n/1000), n%1000)
}

func (c *console) sayNotices(notices []batch.Notice) {
	for _, line := range noticeLines(notices) {
		c.say("notice: %s", line)
	}
}

// noticeLines shortens notices to a few lines for each topic, however many
// columns they are about. The report keeps them all.
func noticeLines(notices []batch.Notice) []string {
	const inFull = 3
	var topics []string
	byTopic := map[string][]batch.Notice{}
	for _, notice := range notices {
		if byTopic[notice.Topic] == nil {
			topics = append(topics, notice.Topic)
		}
		byTopic[notice.Topic] = append(byTopic[notice.Topic], notice)
	}
	var lines []string
	for _, topic := range topics {
		shown, rest := byTopic[topic], []batch.Notice(nil)
		if len(shown) > inFull {
			shown, rest = shown[:inFull-1], shown[inFull-1:]
		}
		for _, notice := range shown {
			lines = append(lines, notice.Message)
		}
		if rest != nil {
			lines = append(lines, likewise(rest))
		}
	}
	return lines
}

func likewise(notices []batch.Notice) string {
	const named = 6
	var columns []string
	for _, notice := range notices[:min(named, len(notices))] {
		if notice.Column != "" {
			columns = append(columns, strconv.Quote(notice.Column))
		}
	}
	line := fmt.Sprintf("and %d more of this kind", len(notices))
	if columns != nil {
		line += ", for " + strings.Join(columns, ", ")
	}
	if columns != nil && len(notices) > named {
		line += " and others"
	}
	return line + "; --report lists them all"
}
