package shapes

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"
)

// Nothing is tuned to these shapes, so that they show how Weft does on data that it has not met.

// language makes up a vocabulary from syllables.
func language(r *rand.Rand, syllables string) []string {
	parts, vocabulary := strings.Fields(syllables), make([]string, 20_000)
	for i := range vocabulary {
		for range 1 + r.IntN(2) + min(i/200, 2) {
			vocabulary[i] += pick(r, parts...)
		}
	}
	return vocabulary
}

func prose(r *rand.Rand, vocabulary []string, length int) string {
	text := make([]string, length)
	for i := range text {
		text[i] = vocabulary[skewed(r, 1+skewed(r, len(vocabulary)))]
	}
	return strings.Join(text, " ")
}

func tickets(w *bufio.Writer, r *rand.Rand, rows int) {
	latin := language(r, "a an be co de en er for ing is la ma ne of pro re sta th tion un ver wi")
	languages := [][]string{latin, latin, language(r, "ва до же ка ли мо не ор по ра ст то ую что ый"), language(r, "का की ने पर मा या रा ला से है")}
	fmt.Fprintln(w, "ticket,opened_at,closed_at,email,priority,subject,message,sentiment,refund")
	for i := range rows {
		at, vocabulary := moment(i, rows).Add(time.Duration(r.IntN(1_000_000))*time.Microsecond), pick(r, languages...)
		closed, refund := "", ""
		if r.IntN(3) > 0 {
			closed = at.Add(time.Duration(skewed(r, 500_000)) * time.Second).Format(time.RFC3339)
		}
		if r.IntN(25) == 0 {
			refund = fmt.Sprintf("%.2f", r.ExpFloat64()*40)
		}
		fmt.Fprintf(w, "%s,%s,%s,%s%d@%s.example,P%d,%s,\"%s, %s.\",%v,%s\n",
			uuid(r), at.Format("2006-01-02T15:04:05.000000Z"), closed, pick(r, latin...), r.IntN(100), latin[skewed(r, 300)], skewed(r, 4),
			prose(r, vocabulary, 2+r.IntN(3)), prose(r, vocabulary, 2+r.IntN(8)), prose(r, vocabulary, 1+skewed(r, 30)), r.NormFloat64()/3, refund)
	}
}

func spans(w *bufio.Writer, r *rand.Rand, rows int) {
	for i := range rows {
		at := moment(i, rows).Add(time.Duration(r.IntN(1_000_000)) * time.Microsecond)
		fmt.Fprintf(w, `{"span":"%016x","start":"%s","micros":%d,"service":{"name":"%s-api","pod":"%s-%05x","zone":"%s"},"load":[%v,%.2f]`,
			r.Uint64(), at.Format("2006-01-02T15:04:05.000000Z"), 40+skewed(r, 900_000), pick(r, words...), pick(r, words...), r.IntN(4000),
			pick(r, "north", "south", "東"), r.Float64(), 8*r.Float64())
		if r.IntN(12) == 0 {
			fmt.Fprintf(w, `,"error":{"code":%d,"text":"%s \"%s\" не найден"}`, pick(r, 404, 500, 503), pick(r, words...), uuid(r))
		}
		fmt.Fprintln(w, "}")
	}
}
