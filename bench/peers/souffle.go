package main

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"

	"github.com/gyre-rdf/gyre/bench/workload"
)

// runSouffle returns the better of its figures on one thread and on every core.
func (h *harness) runSouffle(peer, rules string, w workload.Workload, layout relations) (figures, error) {
	program, err := h.compileRules(h.peers[peer], h.folder.Path("peers", rules+".dl"))
	if err != nil {
		return nil, err
	}
	facts := h.path("facts")
	defer os.RemoveAll(facts)
	if err := writeSouffleFacts(facts, w, layout); err != nil {
		return nil, err
	}
	serial, err := h.bestOf(program, facts, "1")
	if err != nil {
		return nil, err
	}
	parallel, err := h.bestOf(program, facts, strconv.Itoa(runtime.NumCPU()))
	if serial["seconds"] < parallel["seconds"] {
		return serial, nil
	}
	return parallel, err
}

// compileRules returns the program that runs the rules under our driver. A
// compilation can take minutes, so programs are kept in the user's cache.
func (h *harness) compileRules(compiler, rules string) (string, error) {
	version, versionErr := h.output(compiler, "--version")
	driver, driverErr := drivers.ReadFile("drivers/souffle.cpp")
	text, textErr := os.ReadFile(rules)
	cache, cacheErr := os.UserCacheDir()
	if err := errors.Join(versionErr, driverErr, textErr, cacheErr); err != nil {
		return "", err
	}
	sum := sha256.Sum256(slices.Concat(version, driver, text))
	program := filepath.Join(cache, "gyre-bench", fmt.Sprintf("souffle-%x", sum[:8]))
	if _, err := os.Stat(program); err == nil {
		return program, nil
	}
	log.Println("compiling", rules, "once, which can take minutes")
	if err := errors.Join(os.MkdirAll(filepath.Dir(program), 0o700), os.WriteFile(h.path("main.cpp"), driver, 0o600)); err != nil {
		return "", err
	}
	if _, err := h.output(compiler, "-j2", "-g", h.path("rules.cpp"), rules); err != nil {
		return "", err
	}
	if _, err := h.output(compiler+"-compile.py", h.path("main.cpp"), "-o", program+"-new"); err != nil {
		return "", err
	}
	return program, os.Rename(program+"-new", program)
}
