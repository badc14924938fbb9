package corpus

import (
	"go/scanner"
	"go/token"
	"iter"
	"regexp"
	"strings"
	"sync"

	"github.com/gyre-rdf/gyre/scheduler/internal/secret"
)

// goToken is a token and its offset. Only names, literals and comments have text.
type goToken struct {
	kind token.Token
	text string
	at   int
}

// goTokens scans code, however broken it is.
func goTokens(code string, mode scanner.Mode) iter.Seq[goToken] {
	return func(yield func(goToken) bool) {
		file := token.NewFileSet().AddFile("", -1, len(code))
		var tokens scanner.Scanner
		tokens.Init(file, []byte(code), nil, mode)
		for at, kind, text := tokens.Scan(); kind != token.EOF && yield(goToken{kind, text, file.Offset(at)}); {
			at, kind, text = tokens.Scan()
		}
	}
}

var quoted = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"[^"\n]+"`) })

// redactLiterals masks secrets in strings, also in those that are commented out. Import paths are spared.
func redactLiterals(code string) string {
	var out strings.Builder
	copied, pastImports := 0, false
	redact := func(quote, end int) {
		text := code[quote+1 : end]
		if masked := secret.RedactLiteral(code[:quote], text); masked != text {
			out.WriteString(code[copied:quote+1] + masked)
			copied = end
		}
	}
	for t := range goTokens(code, scanner.ScanComments) {
		switch {
		case t.kind == token.COMMENT && strings.Contains(t.text, `"`):
			for _, span := range quoted().FindAllStringIndex(t.text, -1) {
				redact(t.at+span[0], t.at+span[1]-1)
			}
		case t.kind == token.STRING && pastImports:
			redact(t.at, t.at+1+len(strings.TrimSuffix(t.text[1:], t.text[:1])))
		case t.kind.IsKeyword() && t.kind != token.PACKAGE && t.kind != token.IMPORT:
			pastImports = true
		}
	}
	return out.String() + code[copied:]
}
