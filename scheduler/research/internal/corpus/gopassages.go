package corpus

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"github.com/gyre-rdf/gyre/scheduler/research/internal/words"
)

// part is a stretch of a Go file that is about one thing: a declaration, or a documented member of one.
// It runs from its doc comment to the next part. One with no subject, such as the imports, is not read.
type part struct {
	subject string
	doc     *ast.CommentGroup
	start   token.Pos
}

func (r *goReader) beginPart(subject string, doc *ast.CommentGroup, at token.Pos) {
	if doc != nil {
		at = doc.Pos()
	}
	r.parts = append(r.parts, part{subject, doc, at})
}

// beginMember begins a part for a member of a group or type, if it has a doc comment. The first one names the group.
func (r *goReader) beginMember(subject string, doc *ast.CommentGroup) {
	last := &r.parts[len(r.parts)-1]
	if last.subject == "" {
		last.subject = subject
	}
	if doc != nil && doc != last.doc {
		r.beginPart(subject, doc, doc.Pos())
	}
}

// subjectAt returns the subject of the part that holds a position.
func (r *goReader) subjectAt(at token.Pos) string {
	after, _ := slices.BinarySearchFunc(r.parts, at+1, func(p part, at token.Pos) int { return int(p.start - at) })
	if after == 0 || r.parts[after-1].subject == "" {
		return "package " + r.file.Name.Name
	}
	return r.parts[after-1].subject
}

// maxBareCode is how much code is read from a part's last comment on. More than that is most likely a table.
const maxBareCode = 6 * passageSize

// commentMark begins each line of a passage that is a paragraph of a comment.
const commentMark = "// "

// goPassages cuts parts into passages. Much is explained by nothing but its code, so they hold that as well as the comments.
type goPassages struct {
	*goReader
	subject string
	open    strings.Builder
	start   int
}

func (r *goReader) addParts() {
	p, comments := goPassages{goReader: r}, r.file.Comments
	for i, current := range r.parts {
		at, end := current.start, r.file.FileEnd
		if i+1 < len(r.parts) {
			end = r.parts[i+1].start
		}
		if p.subject = current.subject; p.subject == "" {
			continue
		}
		for ; len(comments) > 0 && comments[0].Pos() < end; comments = comments[1:] {
			if comment := comments[0]; comment.Pos() >= at {
				p.addCode(at, comment.Pos())
				p.addComment(comment, comment == current.doc)
				at = comment.End()
			}
		}
		p.addCode(at, end)
		p.flush()
	}
}

func (p *goPassages) addComment(comment *ast.CommentGroup, isDoc bool) {
	text := comment.Text()
	if strings.HasPrefix(text, "Copyright") {
		return
	}
	if p.open.Len() > passageSize/2 && len(text) > slightSize/2 { // it goes with the code after it
		p.flush()
	}
	for _, b := range paragraphs(text) {
		flat := words.Line(b.text, 4*passageSize)
		p.addLine(p.line(comment.Pos())+b.place-1, commentMark+flat)
		if isDoc {
			p.tally.Add(p.analyzer, flat, words.InText)
		}
	}
}

func (p *goPassages) addCode(from, to token.Pos) {
	code, number := p.text(from, to), p.line(from)
	for line := range strings.Lines(code[:min(len(code), maxBareCode)]) {
		switch line = words.Line(line, maxTitle); {
		case line == "" || strings.HasPrefix(line, "package "):
		case strings.Trim(line, "}),") != "":
			p.addLine(number, line)
		case p.open.Len() > 0: // a closing bracket begins no passage
			p.open.WriteString("\n" + line)
		}
		number++
	}
}

func (p *goPassages) addLine(number int, line string) {
	if p.open.Len()+len(line) > passageSize {
		p.flush()
	}
	if p.open.Len() == 0 {
		p.start = number
	} else {
		p.open.WriteByte('\n')
	}
	p.open.WriteString(line)
}

func (p *goPassages) flush() {
	if p.open.Len() > 0 {
		p.addPassage(p.start, p.subject, p.open.String())
	}
	p.open.Reset()
}
