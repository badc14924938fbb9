// Package xsd gives literals their values. It serves the reasoner, which asks
// whether two literals are one value under the OWL 2 datatype map, and SPARQL,
// which compares and computes with numbers, dates and durations.
package xsd

import (
	"strings"

	"github.com/gyre-rdf/gyre/ontology"
)

// Kind is a family of datatypes whose values are alike.
type Kind uint8

// The kinds of value. The numeric ones stand in the order of type promotion.
const (
	Unknown Kind = iota // of a datatype that this package does not know
	IllTyped
	Integer
	Decimal
	Float
	Double
	Boolean
	DateTime
	Date
	Time
	Duration
	YearMonthDuration
	DayTimeDuration
	String
	LangString
	anyURI
	hexBinary
	base64Binary
	xmlLiteral
)

// IsNumeric reports whether the kind is one of the four kinds of number.
func (k Kind) IsNumeric() bool { return k >= Integer && k <= Double }

// IsDuration reports whether the kind is xsd:duration or derived from it.
func (k Kind) IsDuration() bool { return k >= Duration && k <= DayTimeDuration }

var primitives = [...]ontology.Term{
	Integer: ontology.XSDInteger, Decimal: ontology.XSDDecimal, Float: ontology.XSDFloat,
	Double: ontology.XSDDouble, Boolean: ontology.XSDBoolean, DateTime: ontology.XSDDateTime,
	Date: ontology.XSDDate, Time: ontology.XSDTime, Duration: ontology.XSDDuration,
	YearMonthDuration: ontology.XSDYearMonthDuration, DayTimeDuration: ontology.XSDDayTimeDuration,
	String: ontology.XSDString, LangString: ontology.RDFLangString, anyURI: ontology.XSDAnyURI,
	hexBinary: ontology.XSDHexBinary, base64Binary: ontology.XSDBase64Binary, xmlLiteral: ontology.RDFXMLLiteral,
}

// Datatype returns the most general datatype of the kind.
func (k Kind) Datatype() ontology.Term { return primitives[k] }

// KindOf returns the kind of a datatype's values.
func KindOf(datatype ontology.Term) Kind {
	switch datatype {
	case ontology.XSDString, ontology.XSDNormalizedString, ontology.XSDToken, ontology.XSDLanguage,
		ontology.XSDName, ontology.XSDNCName, ontology.XSDNMTOKEN:
		return String
	case ontology.RDFLangString, ontology.RDFPlainLiteral:
		return LangString
	case ontology.XSDInteger:
		return Integer
	case ontology.XSDDecimal:
		return Decimal
	case ontology.XSDFloat:
		return Float
	case ontology.XSDDouble:
		return Double
	case ontology.XSDBoolean:
		return Boolean
	case ontology.XSDDateTime, ontology.XSDDateTimeStamp:
		return DateTime
	case ontology.XSDDate:
		return Date
	case ontology.XSDTime:
		return Time
	case ontology.XSDDuration:
		return Duration
	case ontology.XSDYearMonthDuration:
		return YearMonthDuration
	case ontology.XSDDayTimeDuration:
		return DayTimeDuration
	case ontology.XSDAnyURI:
		return anyURI
	case ontology.XSDHexBinary:
		return hexBinary
	case ontology.XSDBase64Binary:
		return base64Binary
	case ontology.RDFXMLLiteral:
		return xmlLiteral
	}
	if least, greatest := bounds(datatype); least != "" || greatest != "" {
		return Integer
	}
	return Unknown
}

// bounds gives the range of a datatype derived from xsd:integer; "" is no bound.
func bounds(datatype ontology.Term) (least, greatest string) {
	switch datatype {
	case ontology.XSDNonNegativeInteger:
		return "0", ""
	case ontology.XSDPositiveInteger:
		return "1", ""
	case ontology.XSDNonPositiveInteger:
		return "", "0"
	case ontology.XSDNegativeInteger:
		return "", "-1"
	case ontology.XSDLong:
		return "-9223372036854775808", "9223372036854775807"
	case ontology.XSDInt:
		return "-2147483648", "2147483647"
	case ontology.XSDShort:
		return "-32768", "32767"
	case ontology.XSDByte:
		return "-128", "127"
	case ontology.XSDUnsignedLong:
		return "0", "18446744073709551615"
	case ontology.XSDUnsignedInt:
		return "0", "4294967295"
	case ontology.XSDUnsignedShort:
		return "0", "65535"
	case ontology.XSDUnsignedByte:
		return "0", "255"
	}
	return "", ""
}

// admitsString reports whether text is in the value space of a datatype of kind String.
func admitsString(datatype ontology.Term, text string) bool {
	switch datatype {
	case ontology.XSDNormalizedString:
		return !strings.ContainsAny(text, "\t\n\r")
	case ontology.XSDToken:
		return !strings.ContainsAny(text, "\t\n\r") && !strings.Contains(text, "  ") && strings.Trim(text, " ") == text
	case ontology.XSDLanguage:
		return IsLanguageTag(text)
	case ontology.XSDNMTOKEN:
		return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return !IsNameChar(r) })
	case ontology.XSDName:
		return admitsString(ontology.XSDNMTOKEN, text) && strings.IndexFunc(text, IsNameStart) == 0
	case ontology.XSDNCName:
		return admitsString(ontology.XSDName, text) && !strings.Contains(text, ":")
	}
	return true
}

// IsLanguageTag reports whether text has the shape of a language tag.
func IsLanguageTag(text string) bool {
	first := true
	for subtag := range strings.SplitSeq(text, "-") {
		if subtag == "" || len(subtag) > 8 {
			return false
		}
		for _, c := range []byte(subtag) {
			if letter := c|0x20 >= 'a' && c|0x20 <= 'z'; !letter && (first || !isDigit(c)) {
				return false
			}
		}
		first = false
	}
	return true
}

// IsNameStart reports whether r may begin an XML name.
func IsNameStart(r rune) bool {
	if r < 0x80 {
		return r == ':' || r == '_' || r|0x20 >= 'a' && r|0x20 <= 'z'
	}
	return r >= 0xC0 && r <= 0x2FF && r != 0xD7 && r != 0xF7 || r >= 0x370 && r <= 0x1FFF && r != 0x37E ||
		r == 0x200C || r == 0x200D || r >= 0x2070 && r <= 0x218F || r >= 0x2C00 && r <= 0x2FEF ||
		r >= 0x3001 && r <= 0xD7FF || r >= 0xF900 && r <= 0xFDCF || r >= 0xFDF0 && r <= 0xFFFD ||
		r >= 0x10000 && r <= 0xEFFFF
}

// IsNameChar reports whether r may be part of an XML name.
func IsNameChar(r rune) bool {
	return IsNameStart(r) || r == '-' || r == '.' || r >= '0' && r <= '9' || r == 0xB7 ||
		r >= 0x300 && r <= 0x36F || r == 0x203F || r == 0x2040
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

// cutDigits splits text after its leading digits.
func cutDigits(text string) (digits, rest string) {
	i := 0
	for i < len(text) && isDigit(text[i]) {
		i++
	}
	return text[:i], text[i:]
}
