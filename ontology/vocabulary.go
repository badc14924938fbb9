package ontology

// The namespaces that every query has declared.
const (
	RDF  = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
	RDFS = "http://www.w3.org/2000/01/rdf-schema#"
	OWL  = "http://www.w3.org/2002/07/owl#"
	XSD  = "http://www.w3.org/2001/XMLSchema#"
	Gyre = "urn:gyre:vocab#"
	Loop = "loop:"
)

// SystemGraph holds the scheduler's records. Only the scheduler writes it.
const SystemGraph Term = "<urn:gyre:system>"

// Prefixes maps a prefix, without its colon, to a namespace IRI.
type Prefixes map[string]string

// StandardPrefixes returns a new table of the predeclared prefixes.
func StandardPrefixes() Prefixes {
	return Prefixes{"rdf": RDF, "rdfs": RDFS, "owl": OWL, "xsd": XSD, "gyre": Gyre, "loop": Loop}
}

// Terms of the RDF vocabulary.
const (
	RDFType         Term = "<" + RDF + "type>"
	RDFFirst        Term = "<" + RDF + "first>"
	RDFRest         Term = "<" + RDF + "rest>"
	RDFNil          Term = "<" + RDF + "nil>"
	RDFLangString   Term = "<" + RDF + "langString>"
	RDFPlainLiteral Term = "<" + RDF + "PlainLiteral>"
	RDFXMLLiteral   Term = "<" + RDF + "XMLLiteral>"
	RDFProperty     Term = "<" + RDF + "Property>"
	RDFList         Term = "<" + RDF + "List>"
	RDFStatement    Term = "<" + RDF + "Statement>"
	RDFSubject      Term = "<" + RDF + "subject>"
	RDFPredicate    Term = "<" + RDF + "predicate>"
	RDFObject       Term = "<" + RDF + "object>"
)

// Terms of the RDFS vocabulary.
const (
	RDFSSubClassOf    Term = "<" + RDFS + "subClassOf>"
	RDFSSubPropertyOf Term = "<" + RDFS + "subPropertyOf>"
	RDFSDomain        Term = "<" + RDFS + "domain>"
	RDFSRange         Term = "<" + RDFS + "range>"
	RDFSLabel         Term = "<" + RDFS + "label>"
	RDFSComment       Term = "<" + RDFS + "comment>"
	RDFSSeeAlso       Term = "<" + RDFS + "seeAlso>"
	RDFSIsDefinedBy   Term = "<" + RDFS + "isDefinedBy>"
	RDFSLiteral       Term = "<" + RDFS + "Literal>"
	RDFSDatatype      Term = "<" + RDFS + "Datatype>"
	RDFSClass         Term = "<" + RDFS + "Class>"
	RDFSResource      Term = "<" + RDFS + "Resource>"
)

// Terms of the OWL vocabulary.
const (
	OWLSameAs                    Term = "<" + OWL + "sameAs>"
	OWLDifferentFrom             Term = "<" + OWL + "differentFrom>"
	OWLThing                     Term = "<" + OWL + "Thing>"
	OWLNothing                   Term = "<" + OWL + "Nothing>"
	OWLClass                     Term = "<" + OWL + "Class>"
	OWLRestriction               Term = "<" + OWL + "Restriction>"
	OWLObjectProperty            Term = "<" + OWL + "ObjectProperty>"
	OWLDatatypeProperty          Term = "<" + OWL + "DatatypeProperty>"
	OWLAnnotationProperty        Term = "<" + OWL + "AnnotationProperty>"
	OWLNamedIndividual           Term = "<" + OWL + "NamedIndividual>"
	OWLOntology                  Term = "<" + OWL + "Ontology>"
	OWLImports                   Term = "<" + OWL + "imports>"
	OWLVersionIRI                Term = "<" + OWL + "versionIRI>"
	OWLEquivalentClass           Term = "<" + OWL + "equivalentClass>"
	OWLEquivalentProperty        Term = "<" + OWL + "equivalentProperty>"
	OWLDisjointWith              Term = "<" + OWL + "disjointWith>"
	OWLPropertyDisjointWith      Term = "<" + OWL + "propertyDisjointWith>"
	OWLComplementOf              Term = "<" + OWL + "complementOf>"
	OWLInverseOf                 Term = "<" + OWL + "inverseOf>"
	OWLFunctionalProperty        Term = "<" + OWL + "FunctionalProperty>"
	OWLInverseFunctionalProperty Term = "<" + OWL + "InverseFunctionalProperty>"
	OWLSymmetricProperty         Term = "<" + OWL + "SymmetricProperty>"
	OWLAsymmetricProperty        Term = "<" + OWL + "AsymmetricProperty>"
	OWLTransitiveProperty        Term = "<" + OWL + "TransitiveProperty>"
	OWLReflexiveProperty         Term = "<" + OWL + "ReflexiveProperty>"
	OWLIrreflexiveProperty       Term = "<" + OWL + "IrreflexiveProperty>"
	OWLPropertyChainAxiom        Term = "<" + OWL + "propertyChainAxiom>"
	OWLHasKey                    Term = "<" + OWL + "hasKey>"
	OWLIntersectionOf            Term = "<" + OWL + "intersectionOf>"
	OWLUnionOf                   Term = "<" + OWL + "unionOf>"
	OWLOneOf                     Term = "<" + OWL + "oneOf>"
	OWLDisjointUnionOf           Term = "<" + OWL + "disjointUnionOf>"
	OWLOnProperty                Term = "<" + OWL + "onProperty>"
	OWLOnClass                   Term = "<" + OWL + "onClass>"
	OWLOnDataRange               Term = "<" + OWL + "onDataRange>"
	OWLSomeValuesFrom            Term = "<" + OWL + "someValuesFrom>"
	OWLAllValuesFrom             Term = "<" + OWL + "allValuesFrom>"
	OWLHasValue                  Term = "<" + OWL + "hasValue>"
	OWLHasSelf                   Term = "<" + OWL + "hasSelf>"
	OWLCardinality               Term = "<" + OWL + "cardinality>"
	OWLMinCardinality            Term = "<" + OWL + "minCardinality>"
	OWLMaxCardinality            Term = "<" + OWL + "maxCardinality>"
	OWLQualifiedCardinality      Term = "<" + OWL + "qualifiedCardinality>"
	OWLMinQualifiedCardinality   Term = "<" + OWL + "minQualifiedCardinality>"
	OWLMaxQualifiedCardinality   Term = "<" + OWL + "maxQualifiedCardinality>"
	OWLWithRestrictions          Term = "<" + OWL + "withRestrictions>"
	OWLDatatypeComplementOf      Term = "<" + OWL + "datatypeComplementOf>"
	OWLAllDifferent              Term = "<" + OWL + "AllDifferent>"
	OWLAllDisjointClasses        Term = "<" + OWL + "AllDisjointClasses>"
	OWLAllDisjointProperties     Term = "<" + OWL + "AllDisjointProperties>"
	OWLMembers                   Term = "<" + OWL + "members>"
	OWLDistinctMembers           Term = "<" + OWL + "distinctMembers>"
	OWLSourceIndividual          Term = "<" + OWL + "sourceIndividual>"
	OWLAssertionProperty         Term = "<" + OWL + "assertionProperty>"
	OWLTargetIndividual          Term = "<" + OWL + "targetIndividual>"
	OWLTargetValue               Term = "<" + OWL + "targetValue>"
	OWLDeprecated                Term = "<" + OWL + "deprecated>"
	OWLVersionInfo               Term = "<" + OWL + "versionInfo>"
	OWLPriorVersion              Term = "<" + OWL + "priorVersion>"
	OWLBackwardCompatibleWith    Term = "<" + OWL + "backwardCompatibleWith>"
	OWLIncompatibleWith          Term = "<" + OWL + "incompatibleWith>"
)

// Terms of the XSD vocabulary.
const (
	XSDString             Term = "<" + XSD + "string>"
	XSDBoolean            Term = "<" + XSD + "boolean>"
	XSDDecimal            Term = "<" + XSD + "decimal>"
	XSDInteger            Term = "<" + XSD + "integer>"
	XSDDouble             Term = "<" + XSD + "double>"
	XSDFloat              Term = "<" + XSD + "float>"
	XSDDateTime           Term = "<" + XSD + "dateTime>"
	XSDDateTimeStamp      Term = "<" + XSD + "dateTimeStamp>"
	XSDNonNegativeInteger Term = "<" + XSD + "nonNegativeInteger>"
	XSDNonPositiveInteger Term = "<" + XSD + "nonPositiveInteger>"
	XSDPositiveInteger    Term = "<" + XSD + "positiveInteger>"
	XSDNegativeInteger    Term = "<" + XSD + "negativeInteger>"
	XSDLong               Term = "<" + XSD + "long>"
	XSDInt                Term = "<" + XSD + "int>"
	XSDShort              Term = "<" + XSD + "short>"
	XSDByte               Term = "<" + XSD + "byte>"
	XSDUnsignedLong       Term = "<" + XSD + "unsignedLong>"
	XSDUnsignedInt        Term = "<" + XSD + "unsignedInt>"
	XSDUnsignedShort      Term = "<" + XSD + "unsignedShort>"
	XSDUnsignedByte       Term = "<" + XSD + "unsignedByte>"
	XSDNormalizedString   Term = "<" + XSD + "normalizedString>"
	XSDToken              Term = "<" + XSD + "token>"
	XSDLanguage           Term = "<" + XSD + "language>"
	XSDName               Term = "<" + XSD + "Name>"
	XSDNCName             Term = "<" + XSD + "NCName>"
	XSDNMTOKEN            Term = "<" + XSD + "NMTOKEN>"
	XSDHexBinary          Term = "<" + XSD + "hexBinary>"
	XSDBase64Binary       Term = "<" + XSD + "base64Binary>"
	XSDAnyURI             Term = "<" + XSD + "anyURI>"
	XSDDate               Term = "<" + XSD + "date>"
	XSDTime               Term = "<" + XSD + "time>"
	XSDDuration           Term = "<" + XSD + "duration>"
	XSDDayTimeDuration    Term = "<" + XSD + "dayTimeDuration>"
	XSDYearMonthDuration  Term = "<" + XSD + "yearMonthDuration>"
)
