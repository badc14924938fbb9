// Package latecollect puts off the first garbage collection of the program that
// imports it until the heap reaches 64 MB. Otherwise two collections run while
// libraries initialise, and take a quarter of the time of a short command.
//
// It is a package of its own, with few imports, so that it initialises before they do.
package latecollect

import (
	"os"
	"runtime"
	"runtime/debug"
)

// firstPercent scales the runtime's smallest heap goal, 4 MB.
const firstPercent = 1600

func init() {
	if os.Getenv("GOGC") != "" {
		return
	}
	usual := debug.SetGCPercent(firstPercent)
	// The first collection frees this object, and so restores the usual pace.
	runtime.AddCleanup(new(*byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}
