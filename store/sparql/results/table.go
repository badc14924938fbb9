package results

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/syntax"
	"github.com/gyre-rdf/gyre/ontology/syntax/lexer"
)

const (
	// The first sampleRows rows, or sampleBytes of them, decide the widths; the rest stream.
	sampleRows  = 200
	sampleBytes = 1 << 20
	// A cell wider than maxPadding is shown whole, but does not widen its column.
	maxPadding = 100
)

// table writes aligned columns of terms as SPARQL spells them.
type table struct {
	vars   []string
	names  *syntax.Abbreviator
	sample [][]string
	bytes  int
	widths []int // nil while sampling
	count  int
}

func (*table) head(dst []byte) []byte { return dst }

func (t *table) row(dst []byte, row []ontology.Term) ([]byte, error) {
	cells := make([]string, len(row))
	for i, term := range row {
		cells[i] = neutral(t.names.Format(term))
		t.bytes += len(term)
	}
	if t.count++; t.widths != nil {
		return t.line(dst, cells), nil
	}
	if t.sample = append(t.sample, cells); t.count == sampleRows || t.bytes > sampleBytes {
		dst = t.begin(dst)
	}
	return dst, nil
}

// neutral escapes what would steer a terminal or reorder the line.
func neutral(text string) string {
	steers := func(r rune) bool {
		return unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
	}
	if !strings.ContainsFunc(text, steers) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		if steers(r) {
			fmt.Fprintf(&out, `\u%04X`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// begin fixes the widths, and appends the heading and the sample.
func (t *table) begin(dst []byte) []byte {
	t.widths = make([]int, len(t.vars))
	rules := make([]string, len(t.vars))
	for i, name := range t.vars {
		t.widths[i] = lexer.Cells(name)
		for _, cells := range t.sample {
			if width := lexer.Cells(cells[i]); width <= maxPadding {
				t.widths[i] = max(t.widths[i], width)
			}
		}
		rules[i] = strings.Repeat("-", t.widths[i])
	}
	dst = t.line(t.line(dst, t.vars), rules)
	for _, cells := range t.sample {
		dst = t.line(dst, cells)
	}
	t.sample = nil
	return dst
}

func (t *table) line(dst []byte, cells []string) []byte {
	const gap = 2
	padding := 0
	for i, cell := range cells {
		if cell != "" {
			dst, padding = appendAll(dst, strings.Repeat(" ", padding), cell), 0
		}
		if i < len(cells)-1 {
			padding += max(0, t.widths[i]-lexer.Cells(cell)) + gap
		}
	}
	return append(dst, '\n')
}

func (t *table) tail(dst []byte) []byte {
	if t.widths == nil {
		dst = t.begin(dst)
	}
	if t.count == 1 {
		return append(dst, "(1 row)\n"...)
	}
	return fmt.Appendf(dst, "(%d rows)\n", t.count)
}

func (*table) boolean(dst []byte, answer string) []byte { return appendAll(dst, answer, "\n") }
