package shapes

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"
)

var words = strings.Fields(`amber basket candle delta ember fabric garden harbor island jacket kettle lantern
	meadow needle orchard pepper quartz ribbon saddle timber umbrella velvet walnut yellow zephyr anchor bridge
	copper dinner engine forest gravel hammer indigo jungle kitten ladder marble napkin oyster pillow rocket`)

var start = time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

func phrase(r *rand.Rand, n int) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = pick(r, words...)
	}
	return strings.Join(parts, " ")
}

// moment spreads rows evenly over 30 days.
func moment(i, rows int) time.Time {
	return start.Add(time.Duration(int64(i)*30*86400/int64(rows)) * time.Second)
}

func orders(w *bufio.Writer, r *rand.Rand, rows int) {
	fmt.Fprintln(w, "order_id,part_id,line,quantity,price,discount,status,order_date,ship_date,ship_mode,gift,comment")
	for i := range rows {
		day := start.AddDate(0, 0, r.IntN(365))
		fmt.Fprintf(w, "%d,%d,%d,%d,%d.%02d,0.%02d,%s,%s,%s,%s,%t,%s\n",
			1+i/4, 1+r.IntN(200_000), 1+i%4, 1+r.IntN(50), r.IntN(100_000), r.IntN(100), r.IntN(11),
			pick(r, "open", "paid", "returned"), day.Format(time.DateOnly),
			day.AddDate(0, 0, r.IntN(30)).Format(time.DateOnly),
			pick(r, "AIR", "RAIL", "SHIP", "TRUCK", "MAIL"), r.IntN(10) == 0, phrase(r, 2+r.IntN(5)))
	}
}

func trips(w *bufio.Writer, r *rand.Rand, rows int) {
	fmt.Fprintln(w, "vendor,pickup_at,dropoff_at,passengers,distance,pickup_lon,pickup_lat,zone,payment,fare,tip")
	for i := range rows {
		at := moment(i, rows)
		passengers := ""
		if r.IntN(20) > 0 {
			passengers = fmt.Sprint(1 + r.IntN(6))
		}
		fmt.Fprintf(w, "%d,%s,%s,%s,%.2f,%.6f,%.6f,%d,%s,%.1f,%.2f\n",
			1+r.IntN(3), at.Format(time.DateTime), at.Add(time.Duration(r.IntN(3600))*time.Second).Format(time.DateTime),
			passengers, r.ExpFloat64()*3, -74+r.Float64()/4, 40.6+r.Float64()/4, 1+r.IntN(265),
			pick(r, "card", "cash", "app"), 3+r.ExpFloat64()*12, r.ExpFloat64()*2)
	}
}

func reviews(w *bufio.Writer, r *rand.Rand, rows int) {
	fmt.Fprintln(w, "id,author,stars,posted_at,title,body")
	for i := range rows {
		var body strings.Builder
		for range 2 + r.IntN(8) {
			body.WriteString(phrase(r, 3+r.IntN(6)))
			body.WriteString(pick(r, ". ", ", ", ", ", ".\n", ` ""très bien"" `, " 良い ", "! "))
		}
		fmt.Fprintf(w, "%d,user_%d,%d,%s,\"%s\",\"%s\"\n", i+1, r.IntN(500_000), 1+r.IntN(5),
			moment(i, rows).Format(time.RFC3339), phrase(r, 3), body.String())
	}
}

func wide(w *bufio.Writer, r *rand.Rand, rows int) {
	const columns = 200
	cells := make([]string, columns)
	for c := range cells {
		cells[c] = fmt.Sprintf("c%03d", c)
	}
	fmt.Fprintln(w, strings.Join(cells, ","))
	for range rows {
		for c := range cells {
			switch {
			case r.IntN(10) == 0:
				cells[c] = ""
			case c%4 == 0:
				cells[c] = pick(r, words...)
			case c%4 == 1:
				cells[c] = fmt.Sprintf("%.3f", r.NormFloat64()*100)
			default:
				cells[c] = fmt.Sprint(r.IntN(10_000))
			}
		}
		fmt.Fprintln(w, strings.Join(cells, ","))
	}
}

func events(w *bufio.Writer, r *rand.Rand, rows int) {
	for i := range rows {
		kind := pick(r, "view", "view", "view", "click", "search", "purchase")
		fmt.Fprintf(w, `{"id":%d,"at":"%s","kind":"%s","user":{"id":%d,"country":"%s"},"path":"/%s/%s"`,
			i+1, moment(i, rows).Format(time.RFC3339), kind, r.IntN(1_000_000),
			pick(r, "DE", "US", "BR", "JP", "IN"), pick(r, words...), pick(r, words...))
		switch kind {
		case "search":
			fmt.Fprintf(w, `,"query":"%s","tags":["%s","%s"]`, phrase(r, 3), pick(r, words...), pick(r, words...))
		case "purchase":
			fmt.Fprintf(w, `,"amount":%.2f,"paid":%t`, 1+r.ExpFloat64()*40, r.IntN(9) > 0)
		}
		fmt.Fprintf(w, `,"ms":%d}`+"\n", r.IntN(5000))
	}
}

func sensors(w *bufio.Writer, r *rand.Rand, rows int) {
	fmt.Fprintln(w, "reading_id,taken_at,device,x,y,z")
	for i := range rows {
		at := moment(i, rows).Add(time.Duration(r.IntN(1_000_000)) * time.Microsecond)
		fmt.Fprintf(w, "%08x-%04x-4%03x-a%03x-%012x,%s,%d,%v,%v,%v\n",
			r.Uint32(), r.IntN(1<<16), r.IntN(1<<12), r.IntN(1<<12), r.Int64N(1<<48),
			at.Format("2006-01-02T15:04:05.000000Z"), r.IntN(5000), 1+r.Float64(), 50+r.NormFloat64(), 10+r.ExpFloat64())
	}
}

func survey(w *bufio.Writer, r *rand.Rand, rows int) {
	const questions = 60
	fmt.Fprint(w, "id")
	for q := range questions {
		fmt.Fprintf(w, ",q%02d", q)
	}
	for i := range rows {
		fmt.Fprintf(w, "\n%d", i+1)
		for q := range questions {
			switch {
			case i > 0 && r.IntN(12) > 0:
				fmt.Fprint(w, ",")
			case q%3 == 0:
				fmt.Fprint(w, ",", pick(r, words...))
			default:
				fmt.Fprint(w, ",", r.IntN(1000))
			}
		}
	}
	fmt.Fprintln(w)
}

func places(w *bufio.Writer, r *rand.Rand, rows int) {
	letters := func(first rune, alphabet, n int) string {
		text := make([]rune, n)
		for i := range text {
			text[i] = first + rune(r.IntN(alphabet))
		}
		return string(text)
	}
	fmt.Fprintln(w, "id,region,name,street,note,people")
	for i := range rows {
		fmt.Fprintf(w, "%d,%s,%s,%s %s,%s,%d\n", i+1, pick(r, "北海道", "Αττική", "Київська", "القاهرة", "경기도"),
			letters('一', 2000, 2+r.IntN(3)), letters('а', 32, 5+r.IntN(6)), letters('а', 32, 3+r.IntN(4)),
			letters('ぁ', 80, 4+r.IntN(16)), r.IntN(100_000))
	}
}
