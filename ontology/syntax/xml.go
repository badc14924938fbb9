package syntax

import (
	"bufio"
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/ontology/syntax/lexer"
)

const (
	xmlNamespace   = "http://www.w3.org/XML/1998/namespace"
	maxEntityBytes = 64 << 10
	// maxExpansion is how many times larger than its input entities may make a document.
	maxExpansion = 100
)

// xmlInput feeds the decoder, and keeps the current token as it was written.
type xmlInput struct {
	*bufio.Reader
	raw           []byte
	entityBytes   int // the most that the token's references can add
	longestEntity int
}

var errLongText = errors.New("text is too long")

func (in *xmlInput) ReadByte() (byte, error) {
	c, err := in.Reader.ReadByte()
	if c == '&' {
		in.entityBytes += in.longestEntity
	}
	if in.raw = append(in.raw, c); len(in.raw)+in.entityBytes > MaxTermBytes {
		return 0, errLongText
	}
	return c, err
}

// binding declares a namespace prefix. The default namespace has the empty one.
type binding struct{ prefix, namespace string }

// element is an open element. Its names keep their prefixes, in Space.
type element struct {
	xml.StartElement
	bindings int // how many were in scope outside it
}

// xmlReader adds to encoding/xml what RDF/XML needs: DOCTYPE entities, declared
// encodings, normalised attribute values and prefixes that are not thrown
// away. Its first error sticks, and from then on it has no more tokens.
type xmlReader struct {
	name     string
	input    xmlInput
	decoder  *xml.Decoder
	open     []element
	bindings []binding
	place    fault.Place // of the last token
	produced int64       // bytes of text, entities included
	err      error
}

func (x *xmlReader) start(name string, src *source) {
	x.name, x.input.Reader = name, bufio.NewReaderSize(src, 32<<10)
	x.bindings = []binding{{"", ""}, {"xml", xmlNamespace}}
	x.decoder = xml.NewDecoder(&x.input)
	x.decoder.Entity = map[string]string{}
	x.decoder.CharsetReader = func(label string, _ io.Reader) (io.Reader, error) {
		encoding, err := htmlindex.Get(label)
		// The declaration was legible, so a claim of UTF-16 is about how the text was once saved.
		if err == nil && !src.recoded && !strings.HasPrefix(strings.ToLower(label), "utf") {
			x.input.Reader = bufio.NewReader(encoding.NewDecoder().Reader(x.input.Reader))
		}
		return &x.input, err
	}
}

func (x *xmlReader) fail(code, format string, args ...any) {
	x.failWith(fault.New(fault.Input, code, format, args...))
}

func (x *xmlReader) failWith(err *fault.Error) {
	if x.err == nil {
		x.err = err.At(x.place)
	}
}

func (x *xmlReader) notePlace() {
	line, column := x.decoder.InputPos()
	x.place = fault.Place{File: x.name, Line: line, Column: column}
}

// next returns the next token, or nil at the end of the input or after an error.
func (x *xmlReader) next() xml.Token {
	if x.err != nil {
		return nil
	}
	x.notePlace()
	x.input.raw, x.input.entityBytes = x.input.raw[:0], 0
	token, err := x.decoder.RawToken()
	if err != nil {
		x.stop(err)
	}
	switch t := token.(type) {
	case xml.StartElement:
		x.push(t)
	case xml.EndElement:
		x.pop(t)
	case xml.CharData:
		x.produce(len(t))
	case xml.Directive:
		x.declareEntities(string(t))
	}
	if x.err != nil {
		return nil
	}
	return token
}

func (x *xmlReader) stop(err error) {
	x.notePlace()
	malformed, isSyntax := errors.AsType[*xml.SyntaxError](err)
	switch {
	case errors.Is(err, io.EOF) && len(x.open) == 0:
	case errors.Is(err, io.EOF):
		x.fail(lexer.CodeSyntax, "the input ends inside <%s>", qualified(x.top().Name))
	case errors.Is(err, errLongText):
		x.fail("term_too_long", "a text or tag, with its entities, is longer than %d MiB", MaxTermBytes>>20)
	case isSyntax && strings.Contains(malformed.Msg, "entity"):
		x.failWith(fault.New(fault.Input, lexer.CodeSyntax, "malformed XML: %s", malformed.Msg).
			WithFix(`write "&" as &amp;, or declare the entity as plain text in the DOCTYPE (external entities are not read)`))
	case isSyntax:
		x.fail(lexer.CodeSyntax, "malformed XML: %s", malformed.Msg)
	default:
		x.fail(lexer.CodeSyntax, "%w", err)
	}
}

func (x *xmlReader) produce(n int) {
	if x.produced += int64(n); x.produced > MaxTermBytes+maxExpansion*x.decoder.InputOffset() {
		x.fail(codeEntities, "entities make the document more than %d times its size", maxExpansion)
	}
}

func (x *xmlReader) top() *element { return &x.open[len(x.open)-1] }

func (x *xmlReader) push(start xml.StartElement) {
	if len(x.open) == MaxDepth {
		x.fail(codeTooDeep, "elements are nested more than %d deep", MaxDepth)
	}
	for _, attr := range start.Attr {
		if strings.IndexByte(attr.Value, '\n') >= 0 || strings.IndexByte(attr.Value, '\t') >= 0 {
			start = x.normalised(start)
			break
		}
	}
	x.open = append(x.open, element{start, len(x.bindings)})
	for _, attr := range start.Attr {
		x.produce(len(attr.Value))
		if prefix, ok := declaredPrefix(attr.Name); ok {
			x.bindings = append(x.bindings, binding{prefix, attr.Value})
		}
	}
}

// normalised reads a start tag again with its line breaks and tabs as spaces,
// as XML requires. Those written as character references stay.
func (x *xmlReader) normalised(start xml.StartElement) xml.StartElement {
	tag := "<" + strings.TrimPrefix(string(x.input.raw), "<")
	decoder := xml.NewDecoder(strings.NewReader(strings.NewReplacer("\r\n", " ", "\r", " ", "\n", " ", "\t", " ").Replace(tag)))
	decoder.Entity = x.decoder.Entity
	token, _ := decoder.RawToken()
	if again, ok := token.(xml.StartElement); ok {
		return again
	}
	return start
}

func (x *xmlReader) pop(end xml.EndElement) {
	switch {
	case len(x.open) == 0:
		x.fail(lexer.CodeSyntax, "</%s> closes no element", qualified(end.Name))
	case x.top().Name != end.Name:
		x.fail(lexer.CodeSyntax, "expected </%s>, found </%s>", qualified(x.top().Name), qualified(end.Name))
	default:
		x.bindings, x.open = x.bindings[:x.top().bindings], x.open[:len(x.open)-1]
	}
}

func declaredPrefix(attribute xml.Name) (string, bool) {
	if attribute.Space == "xmlns" {
		return attribute.Local, true
	}
	return "", attribute == xml.Name{Local: "xmlns"}
}

func lookupPrefix(bindings []binding, prefix string) (string, bool) {
	for i := len(bindings) - 1; i >= 0; i-- {
		if bindings[i].prefix == prefix {
			return bindings[i].namespace, true
		}
	}
	return "", false
}

func (x *xmlReader) namespace(prefix string) string {
	namespace, ok := lookupPrefix(x.bindings, prefix)
	if !ok {
		x.failWith(fault.New(fault.Input, "unknown_prefix", "the prefix %.80q is not declared", prefix+":").
			WithFix(`add xmlns:%.80s="..." to the root element`, prefix))
	}
	return namespace
}

func qualified(name xml.Name) string {
	if name.Space == "" {
		return name.Local
	}
	return name.Space + ":" + name.Local
}

const codeEntities = "entity_too_large"

var entityDeclaration = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`<!ENTITY\s+([^\s%]+)\s+("[^"]*"|'[^']*')\s*>`)
})

// declareEntities takes the internal entities of a DOCTYPE that are plain
// text. Using any other is then an error.
func (x *xmlReader) declareEntities(doctype string) {
	var pending [][]string
	for _, match := range entityDeclaration().FindAllStringSubmatch(doctype, -1) {
		if !x.declare(match[1], match[2]) {
			pending = append(pending, match)
		}
	}
	// An entity may refer to one that is declared after it.
	for i := len(pending) - 1; i >= 0; i-- {
		x.declare(pending[i][1], pending[i][2])
	}
}

func (x *xmlReader) declare(name, quoted string) bool {
	if _, declared := x.decoder.Entity[name]; declared || x.err != nil {
		return true
	}
	value := strings.NewReplacer("&#38;", "&", "&#x26;", "&").Replace(quoted)
	size := len(value)
	for _, reference := range strings.Split(value, "&")[1:] {
		used, _, _ := strings.Cut(reference, ";")
		size += len(x.decoder.Entity[used])
	}
	if x.produce(size); size > maxEntityBytes {
		x.fail(codeEntities, "the entity %.80q is longer than %d KiB", name, maxEntityBytes>>10)
		return true
	}
	decoder := xml.NewDecoder(strings.NewReader("<e v=" + value + ">"))
	decoder.Entity = x.decoder.Entity
	token, _ := decoder.RawToken()
	holder, ok := token.(xml.StartElement)
	if ok {
		x.decoder.Entity[name] = holder.Attr[0].Value
		x.input.longestEntity = max(x.input.longestEntity, len(holder.Attr[0].Value))
	}
	return ok
}
