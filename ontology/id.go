package ontology

// ID is a term's number in a Dictionary or a store. Resources (IRIs and blank
// nodes) and literals are numbered densely and apart, so that an ID alone says
// which it is and every literal sorts after every resource. Zero is no term.
type ID uint32

// LiteralBit is set in the ID of every literal.
const LiteralBit ID = 1 << 31

// IsLiteral reports whether the ID is a literal's.
func (id ID) IsLiteral() bool { return id >= LiteralBit }

// Index is the ID's position among the resources or among the literals.
func (id ID) Index() int { return int(id &^ LiteralBit) }

// FirstFreeID is the first resource ID that a dictionary hands out. The IDs
// below it are the same in every dictionary and store: the vocabulary's from
// 1, and from FirstInternalID relations that the reasoner keeps for itself.
const (
	FirstInternalID ID = 192
	FirstFreeID     ID = 256
)

// The vocabulary IDs that code outside the rule table needs.
const (
	TypeID ID = iota + 1
	SameAsID
	ThingID
	NothingID
)

// vocabulary gives the terms with fixed IDs, from 1. Stored data depends on
// the list: it changes only with the store's format version.
var vocabulary = [...]Term{
	RDFType, OWLSameAs, OWLThing, OWLNothing, OWLClass, OWLAnnotationProperty, RDFSSubClassOf,
	OWLEquivalentClass, RDFSDatatype, RDFFirst, RDFRest, RDFNil, RDFLangString, RDFPlainLiteral,
	RDFXMLLiteral, RDFProperty, RDFList, RDFStatement, RDFSubject, RDFPredicate, RDFObject,
	RDFSSubPropertyOf, RDFSDomain, RDFSRange, RDFSLabel, RDFSComment, RDFSSeeAlso, RDFSIsDefinedBy,
	RDFSLiteral, RDFSClass, RDFSResource, OWLDifferentFrom, OWLRestriction, OWLObjectProperty,
	OWLDatatypeProperty, OWLNamedIndividual, OWLOntology, OWLImports, OWLVersionIRI,
	OWLEquivalentProperty, OWLDisjointWith, OWLPropertyDisjointWith, OWLComplementOf, OWLInverseOf,
	OWLFunctionalProperty, OWLInverseFunctionalProperty, OWLSymmetricProperty, OWLAsymmetricProperty,
	OWLTransitiveProperty, OWLReflexiveProperty, OWLIrreflexiveProperty, OWLPropertyChainAxiom,
	OWLHasKey, OWLIntersectionOf, OWLUnionOf, OWLOneOf, OWLDisjointUnionOf, OWLOnProperty, OWLOnClass,
	OWLOnDataRange, OWLSomeValuesFrom, OWLAllValuesFrom, OWLHasValue, OWLHasSelf, OWLCardinality,
	OWLMinCardinality, OWLMaxCardinality, OWLQualifiedCardinality, OWLMinQualifiedCardinality,
	OWLMaxQualifiedCardinality, OWLWithRestrictions, OWLDatatypeComplementOf, OWLAllDifferent,
	OWLAllDisjointClasses, OWLAllDisjointProperties, OWLMembers, OWLDistinctMembers, OWLSourceIndividual,
	OWLAssertionProperty, OWLTargetIndividual, OWLTargetValue, OWLDeprecated, OWLVersionInfo,
	OWLPriorVersion, OWLBackwardCompatibleWith, OWLIncompatibleWith, XSDString, XSDBoolean, XSDDecimal,
	XSDInteger, XSDDouble, XSDFloat, XSDDateTime, XSDDateTimeStamp, XSDNonNegativeInteger,
	XSDNonPositiveInteger, XSDPositiveInteger, XSDNegativeInteger, XSDLong, XSDInt, XSDShort, XSDByte,
	XSDUnsignedLong, XSDUnsignedInt, XSDUnsignedShort, XSDUnsignedByte, XSDNormalizedString, XSDToken,
	XSDLanguage, XSDName, XSDNCName, XSDNMTOKEN, XSDHexBinary, XSDBase64Binary, XSDAnyURI, XSDDate,
	XSDTime, XSDDuration, XSDDayTimeDuration, XSDYearMonthDuration,
}
