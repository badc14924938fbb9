package lexer

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gyre-rdf/gyre/ontology/fault"
)

// listing spells every token, and then the error if there is one.
func listing(l *Lexer) (string, *fault.Error) {
	names := strings.Fields("eof iri name blank var string lang int decimal double word punct")
	var out []string
	for {
		var tok Token
		if err := l.Next(&tok); err != nil {
			return strings.Join(out, " "), fault.From(err)
		} else if tok.Kind == EOF {
			return strings.Join(out, " "), nil
		}
		out = append(out, fmt.Sprintf("%s(%s)", names[tok.Kind], strings.TrimPrefix(tok.Prefix+"|"+tok.Text, "|")))
	}
}

func TestSPARQLTokens(t *testing.T) {
	for text, want := range map[string]string{
		`?a<$b && ?c <= 1||!?d`:   "var(a) punct(<) var(b) punct(&&) var(c) punct(<=) int(1) punct(||) punct(!) var(d)",
		`?a<?b&&?c>?d`:            "var(a) iri(?b&&?c) var(d)",
		`^:p?/a.b:c.d*|e:\~. # x`: "punct(^) name(p) punct(?) punct(/) name(a.b|c.d) punct(*) punct(|) name(e|~) punct(.)",
		`?x-1 - +.5 1. 1.e2 1e`:   "var(x) int(-1) punct(-) decimal(+.5) int(1) punct(.) double(1.e2) int(1) word(e)",
		`true.GROUP_CONCAT(_:b.)`: "word(true) punct(.) word(GROUP_CONCAT) punct(() blank(b) punct(.) punct())",
		`'\u0041\t'@en-GB""^^<>`:  "string(A\t) lang(en-GB) string() punct(^^) iri()",
		`?x\u0078 \u0061:\u0062`:  "var(xx) name(a|b)",
	} {
		if got, err := listing(NewSPARQL("", text)); got != want || err != nil {
			t.Errorf("%s gave %s, %v", text, got, err)
		}
	}
}

func TestCaret(t *testing.T) {
	long := strings.Repeat("a ", 100)
	for text, want := range map[string]string{
		"a\r\n\t'東é' ~ b\nc": "q:2:7: unexpected character '~'\n '東é' ~ b\n       ^",
		long + "\x1b" + long: "q:1:201: unexpected character '\\x1b'\n…" + long[:80] + "\uFFFD" + long[:79] + "…\n" + strings.Repeat(" ", 81) + "^",
	} {
		if _, err := listing(NewSPARQL("q", text)); err == nil || err.Error() != want {
			t.Errorf("got\n%v\nwant\n%s", err, want)
		}
	}
}

// FuzzLexer checks that a stream gives what the whole text does, wherever its first window ends.
func FuzzLexer(f *testing.F) {
	f.Add("@prefix é.a:b..c\\~%41 <e:\\u00e9> 1.e+5 -.5. '''a''\r\n'b'''@en-GB \"😀\"^^_:a.b #c\r\n true.\r\n ~")
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = listing(NewSPARQL("", text)) // must not panic
		for cut := range min(len(text), 100) {
			padded := strings.Repeat("\n", minWindow-cut) + text
			want, wantErr := listing(NewText("", padded))
			got, err := listing(NewStream("", strings.NewReader(padded)))
			if got != want || (err == nil) != (wantErr == nil) || err != nil && (err.Place != wantErr.Place || err.Message != wantErr.Message) {
				t.Fatalf("cut at %d: %s, %v\nwant %s, %v", cut, got, err, want, wantErr)
			}
		}
	})
}
