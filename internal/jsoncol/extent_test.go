package jsoncol

import (
	"encoding/json"
	"math/rand/v2"
	"testing"
)

func TestValueLengthAgreesWithTheEncoder(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	letters := []rune(`"\[]{}|,a é¢Û݀`)
	var random func(depth int) any
	random = func(depth int) any {
		text := make([]rune, r.IntN(12))
		for i := range text {
			text[i] = letters[r.IntN(len(letters))]
		}
		switch r.IntN(depth + 1) {
		case 0:
			return string(text)
		case 1:
			return []any{random(depth - 1), 1, random(depth - 1)}
		}
		return map[string]any{string(text): random(depth - 1)}
	}
	for range 3000 {
		text, err := json.Marshal(random(3))
		if err != nil {
			t.Fatal(err)
		}
		if length, whole := ValueLength([]byte(string(text) + `,{"next":1}]`)); length != len(text) || !whole {
			t.Fatalf("%s has the length %d, whole %v", text, length, whole)
		}
		cut := text[:r.IntN(len(text))]
		if length, whole := ValueLength(cut); length != len(cut) || whole {
			t.Fatalf("%s has the length %d, whole %v", cut, length, whole)
		}
	}
}
