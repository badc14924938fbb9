package pairs

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

const hugePage = 2 << 20

// Make returns n zero pairs. Large slices ask for huge pages, since faulting
// in small ones takes longer than filling them.
func Make(n int) []Pair {
	ps := make([]Pair, n)
	if n*8 >= 2*hugePage {
		memory := unsafe.Slice((*byte)(unsafe.Pointer(&ps[0])), n*8)
		memory = memory[-uintptr(unsafe.Pointer(&ps[0]))%hugePage:]
		_ = unix.Madvise(memory[:len(memory)&^(hugePage-1)], unix.MADV_HUGEPAGE) // only advice
	}
	return ps
}
