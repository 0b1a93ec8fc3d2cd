package shapes

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"time"
)

// Nothing is tuned to these shapes, so that they show how Weft does on data that it has not met.

func uuid(r *rand.Rand) string {
	return fmt.Sprintf("%08x-%04x-7%03x-9%03x-%012x", r.Uint32(), r.IntN(1<<16), r.IntN(1<<12), r.IntN(1<<12), r.Int64N(1<<48))
}

func parcels(w *bufio.Writer, r *rand.Rand, rows int) {
	cities := []string{"Санкт-Петербург", "Θεσσαλονίκη", "大阪市", "부산광역시", "الإسكندرية", "กรุงเทพมหานคร", "मुंबई"}
	streets := []string{"улица Садовая", "проспект Мира", "Οδός Ερμού", "中央区本町", "해운대로", "شارع النصر", "ถนนสุขุมวิท"}
	fmt.Fprintln(w, "parcel,barcode,scanned_at,city,address,lat,lon,grams,declared,damage,signed_by")
	sometimes := func(oneIn int, text string) string {
		if r.IntN(oneIn) > 0 {
			return ""
		}
		return text
	}
	for i := range rows {
		at := moment(i, rows).Add(time.Duration(r.IntN(1_000_000)) * time.Microsecond)
		fmt.Fprintf(w, "%s,%d,%s,%s,\"%s, %d\",%v,%v,%d,%s,%s,%s\n",
			uuid(r), 4_600_000_000_000+r.Int64N(1e11), at.Format("2006-01-02 15:04:05.000000"), pick(r, cities...),
			pick(r, streets...), 1+skewed(r, 400), 10+50*r.Float64(), 20+120*r.Float64(), 20+skewed(r, 30_000),
			sometimes(6, fmt.Sprintf("%.2f", r.ExpFloat64()*80)), sometimes(40, pick(r, "мятая коробка", "濡れ", "torn")), sometimes(9, pick(r, words...)))
	}
}

func trades(w *bufio.Writer, r *rand.Rand, rows int) {
	price := 100.0
	for i := range rows {
		at := moment(i, rows).Add(time.Duration(r.IntN(1_000_000)) * time.Microsecond)
		price += r.NormFloat64()/10 + (100-price)/1000
		fmt.Fprintf(w, `{"id":%d,"order":"o-%s","at":"%s","symbol":"S%04d","price":%v,"lots":%d,"side":"%s"`,
			1_900_000_000_000_000_000+int64(i)<<22+r.Int64N(1<<22), uuid(r), at.Format("2006-01-02T15:04:05.000000Z"),
			skewed(r, 3000), price, 1+skewed(r, 5000), pick(r, "buy", "sell"))
		if r.IntN(8) == 0 {
			fmt.Fprintf(w, `,"fee":%v,"venue":"%s"`, r.ExpFloat64()/1e4, pick(r, "東京", "Zürich", "São Paulo", "香港"))
		}
		fmt.Fprintln(w, "}")
	}
}
