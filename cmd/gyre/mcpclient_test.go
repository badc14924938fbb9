package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// TestOfficialMCPClient installs the TypeScript client, and works gyre with it
// over both transports and both generations of the protocol.
func TestOfficialMCPClient(t *testing.T) {
	t.Parallel()
	for _, program := range []string{"node", "npm"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skipf("install Node.js to run the official MCP client: %v", err)
		}
	}
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(filepath.Join("testdata", "mcpclient"))); err != nil {
		t.Fatal(err)
	}
	install := exec.CommandContext(t.Context(), "npm", "install", "--prefer-offline", "--ignore-scripts", "--no-audit", "--no-fund")
	install.Dir = dir
	if text, err := install.CombinedOutput(); err != nil {
		t.Fatalf("npm install: %v\n%s", err, text)
	}
	for _, generation := range []string{"handshake", "stateless"} {
		for _, transport := range []string{"stdio", "http"} {
			t.Run(generation+" over "+transport, func(t *testing.T) {
				t.Parallel()
				h := newHome(t)
				args := []string{filepath.Join(dir, "client.js"), generation}
				if transport == "http" {
					server, _ := h.serve()
					args = append(args, server.URL+"/mcp")
				}
				if text := h.run("node", args...); strings.TrimSpace(text) != "passed" {
					t.Errorf("the client printed %q", text)
				}
			})
		}
	}
}
