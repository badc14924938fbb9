package api

import (
	"runtime/debug"
)

// version is set in a release by -ldflags "-X github.com/gyre-rdf/gyre/api.version=...".
var version string

// Version returns the version of this build.
func Version() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
