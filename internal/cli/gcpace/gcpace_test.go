package gcpace

import "testing"

func TestASmallHeapGetsRoomAndALargeOneLittleToSpare(t *testing.T) {
	const mib = 1 << 20
	for live, want := range map[int64]int{0: 1600, mib: 1600, 6 * mib: 700, 24 * mib: 100, 40 * mib: 40, 1 << 40: 40} {
		if got := percentFor(live); got != want {
			t.Errorf("%d live bytes may grow by %d%%, want %d%%", live, got, want)
		}
	}
}
