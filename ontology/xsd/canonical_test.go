package xsd

import (
	"strings"
	"testing"

	"github.com/gyre-rdf/gyre/ontology"
)

// literal reads "lexical^type" for an XSD type, or a term's own spelling.
func literal(text string) ontology.Term {
	lexical, name, typed := strings.Cut(text, "^")
	switch {
	case !typed:
		return ontology.Term(text)
	case name == "XMLLiteral" || name == "PlainLiteral":
		return ontology.Typed(lexical, ontology.IRI(ontology.RDF+name))
	}
	return ontology.Typed(lexical, ontology.IRI(ontology.XSD+name))
}

func TestCanonical(t *testing.T) {
	for from, want := range map[string]string{
		"01^int": "1^integer", "1.0^decimal": "1^integer", "-0^nonNegativeInteger": "0^integer", "+.50^decimal": "0.5^decimal",
		"18446744073709551615^unsignedLong": "18446744073709551615^integer", "-128^byte": "-128^integer",
		"1^double": "1.0E0^double", "-0^float": "-0.0E0^float", "+INF^double": "INF^double", "1e999^double": "INF^double",
		".001^float": "1.0E-3^float", "1e100^double": "1.0E100^double", "1^boolean": "true^boolean",
		"a^token": `"a"`, "a@^PlainLiteral": `"a"`, "a@EN^PlainLiteral": `"a"@en`, "0f^hexBinary": "0F^hexBinary",
		"Y Q==^base64Binary": "YQ==^base64Binary", "x^gYear": "x^gYear", "x^date": "x^date",
		"1999-12-31T24:00:00-00:00^dateTimeStamp":   "2000-01-01T00:00:00Z^dateTime",
		"-0044-03-15T12:00:00.12345678910^dateTime": "-0044-03-15T12:00:00.1234567891^dateTime",
		`<a y='1' x="2"/>^XMLLiteral`:               `<a x="2" y="1"></a>^XMLLiteral`,
	} {
		got, ok := Canonical(literal(from))
		if again, _ := Canonical(got); !ok || got != literal(want) || again != got {
			t.Errorf("Canonical(%s) = %s, %v and then %s; want %s", from, got, ok, again, want)
		}
	}
}

func TestIllTyped(t *testing.T) {
	for _, text := range []string{
		"1.0^integer", " 1^integer", "^integer", "128^byte", "-129^byte", "0^positiveInteger", "-1^unsignedInt", ".^decimal",
		"1e1^decimal", "inf^double", "0x1p2^double", "1_0^float", "1e^float", "-NaN^double", "TRUE^boolean", "a  b^token",
		"1a^Name", "a:b^NCName", "toolongsubtag^language", "0^hexBinary", "0g00^hexBinary", "YR==^base64Binary", "a^PlainLiteral",
		"2023-02-29T00:00:00^dateTime", "2020-01-01T00:00:00^dateTimeStamp", "2020-01-01T24:00:01^dateTime",
		"2020-01-01T00:00:00+14:01^dateTime", "2020-01-01^dateTime", "<a>^XMLLiteral", "<a></b>^XMLLiteral",
	} {
		if got, ok := Canonical(literal(text)); ok {
			t.Errorf("%s was accepted as %s", text, got)
		}
	}
}

func TestCanonicalLiteralsCostNoAllocation(t *testing.T) {
	for _, text := range []string{`"a"`, `"a"@en`, "12^integer", "1.5^decimal", "1.5E0^double", "true^boolean",
		"2020-01-01T10:00:00.5+01:00^dateTime", "urn:a^anyURI", "2020-01-01^date", "0F^hexBinary"} {
		term := literal(text)
		if n := testing.AllocsPerRun(5, func() { Canonical(term) }); n != 0 {
			t.Errorf("%s: %v allocations", text, n)
		}
	}
}

func TestInValueSpace(t *testing.T) {
	for _, c := range []struct {
		literal  string
		datatype ontology.Term
		want     bool
	}{
		{"1.0^decimal", ontology.XSDByte, true}, {"300^int", ontology.XSDByte, false}, {"1^int", ontology.XSDDecimal, true},
		{"1.5^decimal", ontology.XSDInteger, false}, {"1^integer", ontology.XSDDouble, false}, {"1^float", ontology.XSDDouble, false},
		{`"a"`, ontology.XSDNCName, true}, {`"a b"`, ontology.XSDNCName, false}, {`"a"@en`, ontology.XSDString, false},
		{`"a"@en`, ontology.RDFPlainLiteral, true}, {`"a"`, ontology.RDFPlainLiteral, true}, {"a^anyURI", ontology.XSDString, false},
		{"2020-01-01T00:00:00Z^dateTime", ontology.XSDDateTimeStamp, true}, {"2020-01-01T00:00:00^dateTime", ontology.XSDDateTimeStamp, false},
		{"x^gYear", ontology.RDFSLiteral, true}, {"x^integer", ontology.RDFSLiteral, false}, {"<urn:a>", ontology.RDFSLiteral, false},
	} {
		if got := InValueSpace(literal(c.literal), c.datatype); got != c.want {
			t.Errorf("InValueSpace(%s, %s) = %v", c.literal, c.datatype, got)
		}
	}
}

func TestDiffer(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"1^integer", "1.0^decimal"}: false, {"1^integer", "1^double"}: true, {"0^double", "-0^double"}: true,
		{"NaN^float", "NaN^float"}: false, {`"a"`, `"a"@en`}: true, {`"a"`, "a^anyURI"}: true, {"1^integer", "x^integer"}: false,
		{"2020^gYear", "2021^gYear"}: false, {"2020-01-01T01:00:00+01:00^dateTime", "2020-01-01T00:00:00Z^dateTime"}: true,
	} {
		if got := Differ(literal(pair[0]), literal(pair[1])); got != want {
			t.Errorf("Differ(%s, %s) = %v", pair[0], pair[1], got)
		}
	}
}
