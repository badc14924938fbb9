// Package console is the web console of gyre serve: static files that call the
// REST routes with the token of the sign-in link. The files are served as they
// are written; there is no build step, and nothing is fetched from elsewhere.
package console

import (
	"embed"
	"io/fs"
	"net/http"
	"path"
)

//go:embed static
var files embed.FS

// policy allows the console's own files and nothing else. Under trusted-types
// 'none' the browser refuses to parse any string as markup, so the text of a
// loop or a triple cannot become an element even by a mistake in a script.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// Handler serves the console at / and its files below. They hold no data, so they need no token.
func Handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /", func(w http.ResponseWriter, r *http.Request) {
		name := path.Join("static", r.URL.Path)
		if r.URL.Path == "/" {
			name = "static/index.html"
		}
		if info, err := fs.Stat(files, name); err != nil || info.IsDir() {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("Cache-Control", "no-cache")
		http.ServeFileFS(w, r, files, name)
	})
	return mux
}
