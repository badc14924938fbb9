package corpus

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/gyre-rdf/gyre/scheduler/research/internal/words"
)

// block is a paragraph, a heading, a table's row or a listing.
type block struct {
	kind  blockKind
	level int // of a heading, from 1 if it is known
	place int // its first line, or its page
	text  string
	links []blockLink
}

type blockKind uint8

const (
	paragraph blockKind = iota
	heading
	row
	listing
	goListing
)

// blockLink is a link whose text begins at an offset in its block.
type blockLink struct {
	offset      int
	destination string
}

// passageSize is the length in bytes that a passage passes only to finish a sentence.
const passageSize = 1000

// prose cuts a document's blocks into passages, and finds their claims and concepts.
type prose struct {
	*source
	text  strings.Builder // of the open passage
	start int
	// retiredAt is the level of the heading that warns against all that is under it, or 0.
	retiredAt int
}

func (s *source) addProse(blocks []block) {
	p := prose{source: s}
	for _, b := range blocks {
		p.addBlock(b)
	}
	p.flush()
}

func (p *prose) flush() {
	if text := strings.TrimSpace(p.text.String()); text != "" {
		title := cmp.Or(p.title, p.label)
		if p.section != "" && p.section != title {
			title += " > " + p.section
		}
		p.addPassage(p.start, title, text)
	}
	p.text.Reset()
}

func (p *prose) addBlock(b block) {
	if b.kind == heading {
		p.flush()
		p.section = b.text
		p.title = cmp.Or(p.title, b.text)
		if b.level <= p.retiredAt {
			p.retiredAt = 0
		}
		if p.retiredAt == 0 && patterns().warned.MatchString(b.text) {
			p.retiredAt = max(1, b.level)
		}
		p.retired = p.retiredAt > 0 || patterns().warned.MatchString(p.title)
		p.tally.Add(p.analyzer, b.text, words.InHeading)
		return
	}
	if p.text.Len()+len(b.text) > passageSize || p.paged && b.place != p.start {
		p.flush()
	}
	p.retired = p.retired || b.kind == paragraph && patterns().warned.MatchString(wordsOf(b.text, b.kind))
	if b.kind == goListing {
		p.variables = variablesOf(b.text)
	}
	place := b.place
	for _, u := range b.units() {
		if p.text.Len() > passageSize {
			p.flush()
		}
		if p.text.Len() == 0 {
			p.start = place
		}
		p.text.WriteString(u.text)
		p.addUnit(b.kind, u, place)
		if !p.paged && place > 0 {
			place += strings.Count(b.text[u.offset:][:len(u.text)], "\n")
		}
	}
	p.text.WriteByte('\n')
}

// unit is a sentence, a row or a line of a listing, with the links in it.
type unit struct {
	offset int
	text   string
	links  []string
}

// units cuts a block into pieces that cover it, none much longer than a passage.
func (b block) units() []unit {
	var units []unit
	links := b.links
	add := func(offset int, text string) {
		for text != "" {
			size := len(text)
			if size > passageSize {
				size = cmp.Or(strings.LastIndexByte(text[:passageSize], ' ')+1, passageSize)
				for size < len(text) && !utf8.RuneStart(text[size]) {
					size++
				}
			}
			u := unit{offset: offset, text: text[:size]}
			offset, text = offset+size, text[size:]
			for ; len(links) > 0 && (links[0].offset < offset || offset == len(b.text)); links = links[1:] {
				u.links = append(u.links, links[0].destination)
			}
			units = append(units, u)
		}
	}
	if b.kind == paragraph {
		for offset, sentence := range words.Sentences(b.text) {
			add(offset, sentence)
		}
		return units
	}
	offset := 0
	for line := range strings.Lines(b.text) {
		add(offset, line)
		offset += len(line)
	}
	return units
}

func (p *prose) addUnit(kind blockKind, u unit, place int) {
	if kind == listing {
		return
	}
	if kind != goListing {
		p.addRemedies(p.tally.Add(p.analyzer, u.text, words.InText))
	}
	p.considerClaim(kind, u, place, len(p.passages)+1)
}

// addRemedies notes what a sentence says how to prevent. A list of fixes made says
// nothing of how, and a single word is too slight outside a paper's abstract.
func (p *prose) addRemedies(phrases []words.Phrase) {
	for _, remedied := range phrases {
		if !p.historical() && (p.paged || p.domain.dir == "" || strings.Contains(remedied.Key, "-")) {
			p.link(p.id, "mitigates", p.addConcept(remedied))
		}
	}
}

// paragraphs cuts plain text at its blank lines. A short line with a rule of = or - under it is a heading.
func paragraphs(text string) []block {
	var blocks []block
	var open []string
	number := 0
	closeAs := func(kind blockKind) {
		if len(open) > 0 {
			blocks = append(blocks, block{kind: kind, place: number - len(open), text: strings.Join(open, "\n")})
		}
		open = nil
	}
	for line := range strings.Lines(text + "\n\n") {
		number++
		switch line = strings.TrimSpace(line); {
		case line != "" && len(open) == 1 && strings.Trim(line, "=-~") == "":
			closeAs(heading)
		case strings.Trim(line, "=-~") == "":
			closeAs(paragraph)
		default:
			open = append(open, line)
		}
	}
	return blocks
}

func readText(_ context.Context, s *source, text string) error {
	s.addProse(paragraphs(text))
	return nil
}

// readPages reads text whose pages end in form feeds.
func readPages(_ context.Context, s *source, text string) error {
	if strings.TrimSpace(text) == "" {
		return errors.New("the PDF holds no text; if it is a scan, run OCR on it first")
	}
	s.paged = true
	s.title, _, _ = strings.Cut(strings.TrimSpace(text), "\n")
	var blocks []block
	for i, page := range strings.Split(text, "\f") {
		for _, b := range paragraphs(page) {
			b.place = i + 1
			blocks = append(blocks, b)
		}
	}
	s.addProse(blocks)
	return nil
}

const pdfTimeout = time.Minute

// errNoPDFReader says nothing against the file, so what it said before is kept.
var errNoPDFReader = errors.New("pdftotext is not installed; install poppler (poppler-utils) to ingest PDF files")

func pdfText(ctx context.Context, pdf []byte) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, pdfTimeout)
	defer cancel()
	command := exec.CommandContext(ctx, "pdftotext", "-enc", "UTF-8", "-", "-")
	command.Stdin, command.Env = bytes.NewReader(pdf), []string{}
	text, err := command.Output()
	if errors.Is(err, exec.ErrNotFound) {
		return nil, errNoPDFReader
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return nil, fmt.Errorf("pdftotext cannot read it: %s", words.Line(cmp.Or(string(exit.Stderr), err.Error()), maxTitle))
	}
	return text, err
}
