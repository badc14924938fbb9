//go:build !linux

package pairs

// Make returns n zero pairs.
func Make(n int) []Pair { return make([]Pair, n) }
