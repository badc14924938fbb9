package function

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestShortcutsFindWhatTheEngineDoes(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"a", "k", "S", "ab", "é", "[a-c]", "[^b]", `\d`, ".", "(a)", "+", "+?", "*", "|", "^", "$"})
	texts := rapid.StringOfN(rapid.RuneFrom([]rune("aAbBkKsS1é\u212aſ\n")), 0, 6, -1)
	rapid.Check(t, func(t *rapid.T) {
		p := compilePattern(strings.Join(rapid.SliceOfN(pieces, 1, 3).Draw(t, "pattern"), ""), rapid.SampledFrom([]string{"", "i", "q", "m"}).Draw(t, "flags"))
		for _, text := range rapid.SliceOfN(texts, 40, 40).Draw(t, "texts") {
			if p.re == nil {
				return
			}
			var got [][]int
			for match := range p.all(text) {
				got = append(got, slices.Clone(match))
			}
			if want := p.re.FindAllStringSubmatchIndex(text, -1); !slices.EqualFunc(got, want, slices.Equal) {
				t.Fatalf("%s in %q: got %v, want %v", p.re, text, got, want)
			}
		}
	})
}
