package shapes

import (
	"bufio"
	"fmt"
	"math"
	"math/rand/v2"
	"time"
)

// skewed returns a number below n, the low ones far more often.
func skewed(r *rand.Rand, n int) int { return int(math.Pow(float64(n), r.Float64())) - 1 }

func ledger(w *bufio.Writer, r *rand.Rand, rows int) {
	fmt.Fprint(w, "entry,booked_at,value_date,account,counterparty,currency,amount,balance,cleared,memo\r\n")
	cents := 0
	for i := range rows {
		at := moment(i, rows).Add(time.Duration(r.IntN(1000)) * time.Millisecond)
		amount := int(r.NormFloat64() * 40_000)
		cents += amount
		memo := ""
		if r.IntN(3) > 0 {
			memo = fmt.Sprintf(`"Invoice %d, %s"`, r.IntN(1_000_000), phrase(r, 1+r.IntN(3)))
		}
		fmt.Fprintf(w, "%d,%s,%s,\"XX%018d\",\"%s %d Ltd\",\"%s\",%.2f,%.2f,%t,%s\r\n",
			7_000_000_000+i, at.Format("2006-01-02 15:04:05.000"), at.AddDate(0, 0, r.IntN(3)).Format(time.DateOnly),
			skewed(r, 20_000)*982_451_653, pick(r, words...), skewed(r, 300), pick(r, "EUR", "EUR", "EUR", "USD", "GBP"),
			float64(amount)/100, float64(cents)/100, r.IntN(20) > 0, memo)
	}
}

func metrics(w *bufio.Writer, r *rand.Rand, rows int) {
	fmt.Fprintln(w, "epoch_ms,host,bytes_in,bytes_out,errors,load,temperature,drift,p_value,gain,ratio")
	for i := range rows {
		fmt.Fprintf(w, "%d,node-%03d.rack-%d.internal,%d,%d,%d,%.4f,%.1f,%.6e,%.3e,%v,%.8f\n",
			start.UnixMilli()+int64(i)*37, i%400, i%400/40, r.Int64N(1<<36), skewed(r, 1<<30), skewed(r, 9)/3,
			r.ExpFloat64(), 20+r.NormFloat64()*15, r.NormFloat64()*1e-5, math.Pow(10, -r.Float64()*12),
			float32(r.NormFloat64()*1000), r.Float64())
	}
}

func requests(w *bufio.Writer, r *rand.Rand, rows int) {
	for i := range rows {
		failure := "null"
		if r.IntN(25) == 0 {
			failure = fmt.Sprintf(`"cannot read \"%s\":\n\tcaf\u00e9 %s"`, pick(r, words...), phrase(r, 4))
		}
		fmt.Fprintf(w, `{"trace": "%016x%016x", "at": "%s", "client": {"ip": "10.%d.%d.%d", "agent": "Mozilla/5.0 (%s) Browser/%d.0"}, `+
			`"request": {"method": "%s", "url": "https://shop.example/%s/%d?q=%s"}, "status": %s, "bytes": %d, "seconds": %.4f, "cached": %t, "error": %s}`+"\n",
			r.Uint64(), r.Uint64(), moment(i, rows).Format(time.RFC3339), skewed(r, 256), r.IntN(256), r.IntN(256),
			pick(r, "X11; Linux x86_64", "Windows NT 10.0; Win64; x64", "Macintosh; Intel Mac OS X 10_15_7"), 100+skewed(r, 30),
			pick(r, "GET", "GET", "GET", "POST"), pick(r, words...), skewed(r, 100_000), pick(r, words...),
			pick(r, "200", "200", "200", "304", "404"), skewed(r, 2_000_000), r.ExpFloat64()/8, r.IntN(3) == 0, failure)
	}
}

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
