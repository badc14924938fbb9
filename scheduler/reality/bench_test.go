package reality

import (
	"fmt"
	"testing"
)

// BenchmarkRecord times one more record in a loop of a given size, which each step reads whole.
func BenchmarkRecord(b *testing.B) {
	for _, size := range []int{50, 500} {
		b.Run(fmt.Sprint("evidence=", size), func(b *testing.B) {
			a := newWorld(b).start("grow", "")
			a.observe(1, size)
			for b.Loop() {
				a.observe(1, 1)
			}
		})
	}
}
