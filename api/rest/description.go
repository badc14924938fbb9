package rest

import (
	"net/http"

	"github.com/gyre-rdf/gyre/reasoner"
)

// serviceDescription builds the SPARQL 1.1 Service Description of the endpoint that is its base.
// As a query it is negotiated and written like any other graph.
const serviceDescription = `
PREFIX sd: <http://www.w3.org/ns/sparql-service-description#>
PREFIX format: <http://www.w3.org/ns/formats/>
CONSTRUCT {
	[] a sd:Service ;
		sd:endpoint <> ;
		sd:supportedLanguage sd:SPARQL11Query, sd:SPARQL11Update ;
		sd:resultFormat format:SPARQL_Results_JSON, format:SPARQL_Results_XML, format:SPARQL_Results_CSV,
			format:SPARQL_Results_TSV, format:Turtle, format:N-Triples ;
		sd:feature sd:UnionDefaultGraph, sd:EmptyGraphs .
} WHERE {}`

func describeService(w http.ResponseWriter, r *http.Request) error {
	return answerQuery(w, r, reasoner.Query{Text: serviceDescription, Base: location(r), Asserted: true})
}
