package corpus

import (
	"bytes"
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// The parser's time grows with the square of a line's nesting, and of a paragraph's brackets.
const (
	maxNesting  = 200
	maxBrackets = 2000
)

func tangled(markdown string) bool {
	brackets := 0
	for line := range strings.Lines(markdown) {
		content := strings.TrimLeft(line, " \t>")
		if strings.TrimSpace(content) == "" || strings.HasPrefix(content, "- ") || strings.HasPrefix(content, "* ") {
			brackets = 0
		}
		if brackets += strings.Count(content, "["); brackets > maxBrackets || len(line)-len(content) > maxNesting {
			return true
		}
	}
	return false
}

func readMarkdown(ctx context.Context, s *source, markdown string) error {
	if tangled(markdown) {
		s.notes = append(s.notes, "read as plain text: it nests too deeply, or has too many brackets in a paragraph")
		return readText(ctx, s, markdown)
	}
	markdown, s.title = cutFrontMatter(markdown)
	r := markdownReader{content: []byte(markdown)}
	for offset, c := range r.content {
		if c == '\n' {
			r.breaks = append(r.breaks, offset)
		}
	}
	err := ast.Walk(goldmark.DefaultParser().Parse(text.NewReader(r.content)), r.visitBlock)
	s.addProse(r.blocks)
	return err
}

// cutFrontMatter blanks a leading YAML block, keeping the line numbers, and returns its title.
func cutFrontMatter(markdown string) (body, title string) {
	matter := frontMatter().FindString(markdown)
	if matter == "" {
		return markdown, ""
	}
	for line := range strings.Lines(matter) {
		if value, ok := strings.CutPrefix(line, "title:"); ok {
			title = strings.Trim(value, " \t\n\"'")
		}
	}
	return strings.Repeat("\n", strings.Count(matter, "\n")) + markdown[len(matter):], title
}

var frontMatter = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\A---[ \t]*\n.*:.*\n(?:.*\n)*?---[ \t]*(?:\n|\z)`)
})

// markdownReader leaves raw HTML out: a reader of the page does not see its comments and attributes.
type markdownReader struct {
	content []byte
	breaks  []int // offsets of the line ends
	blocks  []block
}

func (r *markdownReader) visitBlock(node ast.Node, entering bool) (ast.WalkStatus, error) {
	if !entering || node.Lines().Len() == 0 {
		return ast.WalkContinue, nil
	}
	before, _ := slices.BinarySearch(r.breaks, node.Lines().At(0).Start)
	b := block{place: before + 1}
	switch node := node.(type) {
	case *ast.Heading:
		b.kind, b.level = heading, node.Level
		b.text, _ = r.inline(node)
	case *ast.Paragraph, *ast.TextBlock:
		if b.text, b.links = r.inline(node); strings.HasPrefix(b.text, "|") {
			b.kind = row
		}
	case *ast.FencedCodeBlock:
		b.kind, b.text = listing, string(node.Lines().Value(r.content))
		if language := strings.ToLower(string(node.Language(r.content))); language == "go" || language == "golang" {
			b.kind = goListing
		}
	case *ast.CodeBlock:
		b.kind, b.text = listing, string(node.Lines().Value(r.content))
	}
	if strings.TrimSpace(b.text) != "" {
		r.blocks = append(r.blocks, b)
	}
	return ast.WalkSkipChildren, nil
}

// inline returns a block's words, with its line breaks and the backticks around its code.
func (r *markdownReader) inline(parent ast.Node) (string, []blockLink) {
	var out bytes.Buffer
	var links []blockLink
	_ = ast.Walk(parent, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if node.Kind() == ast.KindCodeSpan {
			out.WriteByte('`')
		}
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Text:
			value := node.Value(r.content)
			if !node.IsRaw() {
				value = util.UnescapePunctuations(util.ResolveEntityNames(value))
			}
			out.Write(value)
			if node.SoftLineBreak() || node.HardLineBreak() {
				out.WriteByte('\n')
			}
		case *ast.AutoLink:
			out.Write(node.URL(r.content))
		case *ast.Link:
			links = append(links, blockLink{out.Len(), string(util.UnescapePunctuations(node.Destination))})
		case *ast.Image:
			links = append(links, blockLink{out.Len(), string(util.UnescapePunctuations(node.Destination))})
		}
		return ast.WalkContinue, nil
	})
	return out.String(), links
}
