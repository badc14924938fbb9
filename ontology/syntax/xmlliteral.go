package syntax

import (
	"cmp"
	"encoding/xml"
	"slices"
	"strings"
)

var (
	textEscaper      = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "\r", "&#xD;")
	attributeEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", `"`, "&quot;", "\t", "&#x9;", "\n", "&#xA;", "\r", "&#xD;")
)

// canonicalContent reads the rest of the open element and returns its content
// as Exclusive XML Canonicalization, with comments, writes it.
func (x *xmlReader) canonicalContent() string {
	var out strings.Builder
	x.writeContent(&out, []binding{{"", ""}, {"xml", xmlNamespace}})
	return out.String()
}

func (x *xmlReader) writeContent(out *strings.Builder, declared []binding) {
	for {
		switch t := x.next().(type) {
		case xml.StartElement:
			x.writeContent(out, x.writeStartTag(out, declared))
			out.WriteString("</" + qualified(t.Name) + ">")
		case xml.CharData:
			out.WriteString(textEscaper.Replace(string(t)))
		case xml.Comment:
			out.WriteString("<!--" + string(t) + "-->")
		case xml.ProcInst:
			out.WriteString("<?" + strings.TrimSpace(t.Target+" "+string(t.Inst)) + "?>")
		case xml.EndElement, nil:
			return
		}
	}
}

// writeStartTag declares the prefixes that the open element is the first to
// use, and returns all that are then declared.
func (x *xmlReader) writeStartTag(out *strings.Builder, declared []binding) []binding {
	start := x.top()
	used := []string{start.Name.Space}
	var attrs []xml.Attr
	for _, attr := range start.Attr {
		if _, declares := declaredPrefix(attr.Name); declares {
			continue
		}
		if attrs = append(attrs, attr); attr.Name.Space != "" {
			used = append(used, attr.Name.Space)
		}
	}
	slices.Sort(used)
	slices.SortFunc(attrs, func(a, b xml.Attr) int {
		return cmp.Or(cmp.Compare(x.attributeNamespace(a.Name), x.attributeNamespace(b.Name)), cmp.Compare(a.Name.Local, b.Name.Local))
	})
	writeAttribute := func(name, value string) { out.WriteString(" " + name + `="` + attributeEscaper.Replace(value) + `"`) }

	out.WriteString("<" + qualified(start.Name))
	for _, prefix := range used {
		if before, _ := lookupPrefix(declared, prefix); before != x.namespace(prefix) {
			declared = append(declared, binding{prefix, x.namespace(prefix)})
			writeAttribute(strings.TrimSuffix("xmlns:"+prefix, ":"), x.namespace(prefix))
		}
	}
	for _, attr := range attrs {
		writeAttribute(qualified(attr.Name), attr.Value)
	}
	out.WriteString(">")
	return declared
}

// attributeNamespace differs from an element's in that the default namespace does not apply.
func (x *xmlReader) attributeNamespace(name xml.Name) string {
	if name.Space == "" {
		return ""
	}
	return x.namespace(name.Space)
}
