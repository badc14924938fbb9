package syntax

import (
	"bytes"
	"encoding/xml"
	"strconv"
	"strings"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/ontology/syntax/iri"
	"github.com/gyre-rdf/gyre/ontology/syntax/lexer"
)

// rdfXMLParser follows the grammar in section 7 of RDF 1.1 XML Syntax.
type rdfXMLParser struct {
	xmlReader
	*block
	doc        *document
	usedIDs    ontology.Dictionary
	unlabelled int
}

// xmlScope is what an element inherits.
type xmlScope struct{ base, lang string }

// tag is a start tag in RDF's terms.
type tag struct {
	xmlScope
	name       string // the element's IRI
	properties []xml.Attr
	// The attributes of the syntax itself; nil when absent.
	id, about, nodeID, resource, datatype, parseType *string
}

func readRDFXML(doc *document, src *source) error {
	p := rdfXMLParser{block: new(block), doc: doc}
	p.start(doc.Name, src)
	if !p.child() {
		p.invalid("there is no root element")
		return p.err
	}
	if root := p.top().Name; root.Local == "Ontology" && p.isOWLXML() {
		return notRDF(doc.Name, "OWL/XML", saveAsRDF)
	} else if root.Local == "html" {
		return notRDF(doc.Name, "an HTML page", downloadAgain)
	}
	for _, b := range p.bindings {
		if b.prefix != "xml" && lexer.IsPrefix(b.prefix) && iriProblem(b.namespace) == "" {
			doc.prefixes[b.prefix] = b.namespace
		}
	}
	if root := p.tag(xmlScope{base: doc.Base}); root.name != ontology.RDF+"RDF" {
		p.node(&root)
	} else {
		for blockStart := int64(0); p.child(); {
			p.childNode(root.xmlScope)
			if offset := p.decoder.InputOffset(); offset-blockStart >= blockBytes && p.err == nil {
				p.block, blockStart = doc.swap(p.block), offset
			}
		}
	}
	if p.child() {
		p.invalid("there is a second root element")
	}
	if p.err == nil {
		doc.mergeLast(p.block)
	}
	return p.err
}

// isOWLXML tells OWL/XML's root from an owl:Ontology that is a whole RDF/XML document.
func (p *rdfXMLParser) isOWLXML() bool {
	for _, attr := range p.top().Attr {
		if _, declares := declaredPrefix(attr.Name); !declares && p.attributeNamespace(attr.Name) == ontology.RDF {
			return false
		}
	}
	return strings.HasPrefix(p.namespace(p.top().Name.Space), "http://www.w3.org/")
}

func (p *rdfXMLParser) invalid(format string, args ...any) { p.fail(lexer.CodeSyntax, format, args...) }

// child moves to the next child element, and reports false at the end of the parent.
func (p *rdfXMLParser) child() bool {
	for {
		switch t := p.next().(type) {
		case xml.StartElement:
			return true
		case xml.CharData:
			p.onlySpace(t)
		case xml.EndElement, nil:
			return false
		}
	}
}

func (p *rdfXMLParser) onlySpace(text []byte) {
	if text = bytes.Trim(text, space); len(text) > 0 {
		p.invalid("expected an element, found the text %.60q", text)
	}
}

// reserved reports whether an IRI is one of the syntax's own names, or was once, or is one of the others given.
func reserved(name string, others ...string) bool {
	local, ok := strings.CutPrefix(name, ontology.RDF)
	if !ok {
		return false
	}
	switch local {
	case "RDF", "ID", "about", "parseType", "resource", "nodeID", "datatype", "aboutEach", "aboutEachPrefix", "bagID":
		return true
	}
	for _, other := range others {
		if local == other {
			return true
		}
	}
	return false
}

// tag interprets the element that was just opened.
func (p *rdfXMLParser) tag(outer xmlScope) tag {
	start := p.top()
	t := tag{xmlScope: outer, name: p.namespace(start.Name.Space) + start.Name.Local}
	if t.name == start.Name.Local {
		p.invalid("<%s> is in no namespace, so this XML is not RDF/XML", start.Name.Local)
	}
	for i := range start.Attr {
		attr := &start.Attr[i]
		switch prefix, local := attr.Name.Space, attr.Name.Local; {
		case prefix == "xml" && local == "lang":
			t.lang = attr.Value
		case prefix == "xml" && local == "base":
			t.base = p.resolve(outer.base, attr.Value)
		case hasXMLPrefix(prefix) || prefix == "" && hasXMLPrefix(local):
		case prefix == "" && !reserved(ontology.RDF+local, "type"):
			p.invalid("the attribute %q is in no namespace", local)
		case prefix == "":
			p.attribute(&t, ontology.RDF, attr)
		default:
			p.attribute(&t, p.namespace(prefix), attr)
		}
	}
	return t
}

func hasXMLPrefix(name string) bool { return len(name) >= 3 && strings.EqualFold(name[:3], "xml") }

func (p *rdfXMLParser) attribute(t *tag, namespace string, attr *xml.Attr) {
	var field **string
	if namespace == ontology.RDF {
		switch attr.Name.Local {
		case "ID":
			field = &t.id
		case "about":
			field = &t.about
		case "nodeID":
			field = &t.nodeID
		case "resource":
			field = &t.resource
		case "datatype":
			field = &t.datatype
		case "parseType":
			field = &t.parseType
		}
	}
	switch {
	case field == nil && reserved(namespace+attr.Name.Local, "Description", "li"):
		p.invalid("%s cannot be an attribute", qualified(attr.Name))
	case field == nil:
		t.properties = append(t.properties, xml.Attr{Name: xml.Name{Space: namespace, Local: attr.Name.Local}, Value: attr.Value})
	case *field != nil:
		p.invalid("%s is given twice", qualified(attr.Name))
	default:
		*field = &attr.Value
	}
}

func count(attributes ...*string) int {
	n := 0
	for _, a := range attributes {
		if a != nil {
			n++
		}
	}
	return n
}

func (p *rdfXMLParser) childNode(outer xmlScope) ontology.ID {
	t := p.tag(outer)
	return p.node(&t)
}

func (p *rdfXMLParser) node(t *tag) ontology.ID {
	var subject ontology.ID
	switch {
	case reserved(t.name, "li"):
		p.invalid("<%s> cannot describe a resource", qualified(p.top().Name))
	case count(t.resource, t.datatype, t.parseType) > 0:
		p.invalid("<%s> describes a resource here, so it cannot have rdf:resource, rdf:datatype or rdf:parseType", qualified(p.top().Name))
	case count(t.id, t.about, t.nodeID) > 1:
		p.invalid("an element can have only one of rdf:about, rdf:ID and rdf:nodeID")
	case t.id != nil:
		subject = p.declareID(t)
	default:
		subject = p.resource(t, t.about)
	}
	if t.name != ontology.RDF+"Description" {
		p.add(subject, ontology.TypeID, p.named(t.name))
	}
	p.propertyAttributes(subject, t)
	p.properties(subject, t.xmlScope)
	return subject
}

// resource returns what a tag names by an IRI reference or by rdf:nodeID, or else a new blank node.
func (p *rdfXMLParser) resource(t *tag, reference *string) ontology.ID {
	switch {
	case reference != nil:
		return p.named(p.resolve(t.base, *reference))
	case t.nodeID != nil:
		return p.blank(p.ncName(*t.nodeID))
	}
	return p.fresh()
}

func (p *rdfXMLParser) fresh() ontology.ID {
	p.unlabelled++
	return p.anonymous(p.unlabelled)
}

func (p *rdfXMLParser) ncName(name string) string {
	if !lexer.IsNCName(name) {
		p.invalid("%.80q is not an XML name, as rdf:ID and rdf:nodeID must be", name)
	}
	return name
}

func (p *rdfXMLParser) declareID(t *tag) ontology.ID {
	name := p.resolve(t.base, "#"+p.ncName(*t.id))
	if next, _ := p.usedIDs.Limits(); p.usedIDs.Intern(ontology.Term(name)) != next {
		p.invalid("rdf:ID %.80q is used twice", *t.id)
	}
	return p.named(name)
}

func (p *rdfXMLParser) resolve(base, reference string) string {
	resolved, ok := iri.Resolve(base, reference)
	if !ok {
		p.failWith(fault.New(fault.Input, codeRelativeIRI, "%.200q is a relative IRI, and there is no base", reference).WithFix(giveBase))
	}
	return resolved
}

func (p *rdfXMLParser) named(name string) ontology.ID {
	p.scratch = append(append(append(p.scratch[:0], '<'), name...), '>')
	id := p.terms.InternIf(ontology.Term(view(p.scratch)), isValid)
	if id == 0 {
		p.invalid("%.200q %s", name, iriProblem(name))
	}
	return id
}

func (p *rdfXMLParser) plain(text string, scope xmlScope) ontology.ID {
	if scope.lang != "" && !lexer.IsLangTag(scope.lang) {
		p.invalid("xml:lang %.80q is not a language tag such as en or en-GB", scope.lang)
	}
	return p.literal(text, scope.lang, "")
}

func (p *rdfXMLParser) propertyAttributes(subject ontology.ID, t *tag) {
	for _, attr := range t.properties {
		if predicate := p.named(attr.Name.Space + attr.Name.Local); predicate == ontology.TypeID {
			p.add(subject, predicate, p.resource(t, &attr.Value))
		} else {
			p.add(subject, predicate, p.plain(attr.Value, t.xmlScope))
		}
	}
}

func (p *rdfXMLParser) properties(subject ontology.ID, outer xmlScope) {
	for members := 0; p.child(); {
		t := p.tag(outer)
		if reserved(t.name, "Description") || t.about != nil {
			p.invalid("expected a property, found <%s>, which is not one or has rdf:about", qualified(p.top().Name))
		}
		if t.name == ontology.RDF+"li" {
			members++
			t.name = ontology.RDF + "_" + strconv.Itoa(members)
		}
		predicate := p.named(t.name)
		var statement ontology.ID
		if t.id != nil {
			statement = p.declareID(&t)
		}
		object := p.value(&t)
		p.add(subject, predicate, object)
		if statement != 0 {
			p.add(statement, ontology.TypeID, p.terms.Intern(ontology.RDFStatement))
			p.add(statement, p.terms.Intern(ontology.RDFSubject), subject)
			p.add(statement, p.terms.Intern(ontology.RDFPredicate), predicate)
			p.add(statement, p.terms.Intern(ontology.RDFObject), object)
		}
	}
}

// value reads the rest of a property element.
func (p *rdfXMLParser) value(t *tag) ontology.ID {
	refers := count(t.resource, t.nodeID) > 0 || len(t.properties) > 0
	switch {
	case count(t.resource, t.nodeID, t.datatype, t.parseType) > 1 || refers && t.parseType != nil:
		p.invalid("<%s> has attributes that do not go together", qualified(p.top().Name))
		return 0
	case refers:
		object := p.resource(t, t.resource)
		if p.propertyAttributes(object, t); p.child() {
			p.invalid("a property whose attributes give its value must be empty")
		}
		return object
	case t.parseType == nil:
		return p.content(t)
	case *t.parseType == "Resource":
		object := p.fresh()
		p.properties(object, t.xmlScope)
		return object
	case *t.parseType == "Collection":
		var items list
		for p.child() {
			p.extend(&items, p.fresh(), p.childNode(t.xmlScope))
		}
		return p.end(&items)
	}
	return p.literal(p.canonicalContent(), "", ontology.RDFXMLLiteral)
}

// content reads a property's text, or the one resource that it holds.
func (p *rdfXMLParser) content(t *tag) ontology.ID {
	var text []byte
	for {
		switch token := p.next().(type) {
		case xml.CharData:
			text = append(text, token...)
		case xml.StartElement:
			if len(bytes.Trim(text, space)) > 0 || t.datatype != nil {
				p.invalid(`text cannot hold elements unless its property has rdf:parseType="Literal"`)
			}
			object := p.childNode(t.xmlScope)
			if p.child() {
				p.invalid(`a property can hold only one resource unless it has rdf:parseType="Collection"`)
			}
			return object
		case xml.EndElement, nil:
			if t.datatype == nil {
				return p.plain(view(text), t.xmlScope)
			}
			return p.literal(view(text), "", p.terms.Term(p.resource(t, t.datatype)))
		}
	}
}
