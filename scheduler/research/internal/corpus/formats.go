package corpus

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/scheduler/internal/lines"
	"github.com/gyre-rdf/gyre/scheduler/internal/secret"
	"github.com/gyre-rdf/gyre/scheduler/record"
	"github.com/gyre-rdf/gyre/scheduler/research/internal/words"
)

// format is a kind of file that can be ingested.
type format struct {
	class string
	// extract, if set, gets the text out of the file's bytes.
	extract func(context.Context, []byte) ([]byte, error)
	read    func(context.Context, *source, string) error
}

const documentClass = "Document"

var (
	markdownFormat = &format{class: documentClass, read: readMarkdown}
	textFormat     = &format{class: documentClass, read: readText}
	pdfFormat      = &format{class: documentClass, extract: pdfText, read: readPages}
	goFormat       = &format{class: "CodeFile", read: readGo}
	rdfFormat      = &format{class: "DataFile", read: readRDF}
	junitFormat    = &format{class: "TestReport", read: readJUnit}
	goTestFormat   = &format{class: "TestReport", read: readGoTest}
	// perhapsReport stands for a name that test reports share with much else.
	perhapsReport = &format{}
)

// legalNames are of files that every project has in the same words. The first two also name folders of them.
var legalNames = []string{"license", "licence", "copying", "notice", "patents", "code_of_conduct"}

// formatOf goes by a file's name, and returns nil for a kind that is not read.
func formatOf(path string) *format {
	name := strings.ToLower(filepath.Base(path))
	stem, _, _ := strings.Cut(strings.ReplaceAll(name, "-", "."), ".")
	extension := filepath.Ext(name)
	folder := strings.TrimSuffix(strings.ToLower(filepath.Base(filepath.Dir(path))), "s")
	if extension != ".go" && (slices.Contains(legalNames, stem) || slices.Contains(legalNames[:2], folder)) {
		return nil
	}
	switch extension {
	case ".md", ".markdown", ".mdx":
		return markdownFormat
	case ".txt", ".text", ".rst", ".adoc", ".org":
		return textFormat
	case ".pdf":
		return pdfFormat
	case ".go":
		return goFormat
	case ".ttl", ".nt", ".nq", ".trig", ".rdf", ".owl", ".jsonld":
		return rdfFormat
	case ".xml", ".json", ".jsonl", ".ndjson", ".log", ".out":
		return perhapsReport
	case "":
		if slices.Contains([]string{"readme", "notes", "todo", "changes", "changelog", "news", "faq", "design"}, name) {
			return textFormat
		}
	}
	return nil
}

// errUnsupported says that a file's content is of no kind that is read.
var errUnsupported = errors.New("it holds a NUL byte, or is not Markdown, text, PDF, RDF, Go, JUnit XML or the output of go test -json")

// keyFiles are the names, without their extension, of text files that are kept for the secrets in them.
var keyFiles = []string{"secret", "secrets", "credentials", "password", "passwords", "token", "tokens", "apikey", "api_key", "api-key"}

const (
	maxFileSize = 32 << 20
	sniffSize   = 8 << 10
	// readerVersion rises when a reader changes what it says of a file, so that the file is read again.
	readerVersion = "2"
)

// file is a file on its way into the graph.
type file struct {
	path   string
	id     ontology.Term
	format *format
	domain *domain
}

// load returns the bytes of a file, and settles its format.
func (f *file) load() ([]byte, error) {
	if f.format == textFormat && slices.Contains(keyFiles, strings.ToLower(strings.TrimSuffix(filepath.Base(f.path), filepath.Ext(f.path)))) {
		return nil, errors.New("its name says that it holds secrets")
	}
	opened, err := os.Open(f.path)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	info, err := opened.Stat()
	if err != nil {
		return nil, err
	}
	head, err := io.ReadAll(io.LimitReader(opened, sniffSize))
	if err != nil {
		return nil, err
	}
	if f.format != pdfFormat {
		if f.format = sniff(f.format, decode(head)); f.format == nil {
			return nil, errUnsupported
		}
	}
	if info.Size() > maxFileSize {
		return nil, fmt.Errorf("it is larger than %d MiB", maxFileSize>>20)
	}
	content := bytes.NewBuffer(slices.Grow(head, int(info.Size())))
	_, err = content.ReadFrom(io.LimitReader(opened, maxFileSize))
	return content.Bytes(), err
}

// sniff looks at how a file begins, for the NUL of a binary or the marks of a test report.
func sniff(named *format, head string) *format {
	switch {
	case strings.Contains(head, "\x00"):
		return nil
	case named != perhapsReport && named != textFormat:
		return named
	case strings.HasPrefix(strings.TrimSpace(head), "<") && strings.Contains(head, "<testsuite"):
		return junitFormat
	case strings.Contains("\n"+head, "\n{\"") && strings.Contains(head, `"Action":`) && (strings.Contains(head, `"Package":`) || strings.Contains(head, `"ImportPath":`)):
		return goTestFormat
	case named == textFormat:
		return named
	}
	return nil
}

func decode(content []byte) string {
	text, _, _ := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), content)
	return string(text)
}

// clean returns text with plain line ends and spaces, no control characters but the form feeds between pages, and no secrets.
func (s *source) clean(text string) string {
	pages := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ").Replace(text), "\f")
	for i, page := range pages {
		pages[i] = lines.Plain(page)
	}
	text = strings.Join(pages, "\f")
	redacted := new(secret.Keeper).Redact(text)
	if redacted != text {
		s.notes = append(s.notes, "what looks like a secret was left out")
	}
	return redacted
}

func (f *file) version(content []byte) string {
	return record.Hash(f.domain.context(), string(content))
}

// parse returns what a file says.
func (f *file) parse(ctx context.Context, content []byte, analyzer *words.Analyzer) (*source, error) {
	s := &source{
		id: f.id, version: f.version(content), domain: f.domain, analyzer: analyzer,
		location: lines.Plain(f.path), label: words.Line(f.domain.label(f.path), maxTitle),
	}
	if f.format.extract != nil {
		var err error
		if content, err = f.format.extract(ctx, content); err != nil {
			return nil, err
		}
	}
	return s, f.format.read(ctx, s, s.clean(decode(content)))
}
