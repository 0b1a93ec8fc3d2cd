package cli

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/weft-data/weft/batch"
)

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
