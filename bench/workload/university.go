package workload

import (
	"context"
	_ "embed"
	"fmt"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/syntax"
)

//go:embed university.ttl
var universitySchema string

// The size of a university, which comes to about 12,000 triples.
const (
	schools   = 5
	academics = 20  // in a school
	students  = 300 // in a school
	modules   = 2 * academics
)

// University has universities with their schools, staff, students and papers,
// under a schema with hierarchies, inverses, a transitive property and defined classes.
func University(universities int) Workload {
	data := generated(fmt.Sprint("university-", universities), func(g generator) {
		for u := range universities {
			g.add(Term("university", u), ontology.RDFType, Term("University"))
			for s := range schools {
				g.school(u, s, universities)
			}
		}
	})
	return Workload{data.Name, func(batch *ontology.Batch) error {
		if err := syntax.ReadString(context.Background(), batch, universitySchema, syntax.Options{}); err != nil {
			return err
		}
		return data.Fill(batch)
	}}
}

func (g generator) school(u, s, universities int) {
	school := Term("school", u, s)
	local := func(kind string, n int) ontology.Term { return Term(kind, u, s, n) }
	person := func(kind string, n int, class string) ontology.Term {
		who := local(kind, n)
		g.add(who, ontology.RDFType, Term(class))
		g.add(who, Term("name"), ontology.String(fmt.Sprint(class, " ", n)))
		g.add(who, Term("email"), ontology.String(fmt.Sprintf("%s%d@s%d.u%d.example.org", kind, n, s, u)))
		return who
	}
	g.add(school, ontology.RDFType, Term("School"))
	g.add(school, Term("partOf"), Term("university", u))
	g.add(local("academic", 0), Term("leads"), school)
	for n := range 4 {
		g.add(local("lab", n), ontology.RDFType, Term("Lab"))
		g.add(local("lab", n), Term("partOf"), school)
	}
	for n := range academics {
		academic := person("academic", n, []string{"Professor", "Tutor"}[n%2])
		g.add(academic, Term("employedBy"), school)
		g.add(academic, Term("doctorateFrom"), Term("university", g.IntN(universities)))
		g.add(academic, Term("teaches"), local("module", 2*n))
		g.add(academic, Term("teaches"), local("module", 2*n+1))
		g.add(local("module", 2*n), ontology.RDFType, Term("Seminar"))
		for p := range 1 + g.IntN(5) {
			g.add(Term("paper", u, s, n, p), Term("author"), academic)
			g.add(Term("paper", u, s, n, p), Term("year"), ontology.Integer(1990+g.Int64N(35)))
		}
	}
	for n := range students {
		postgraduate := n%4 == 0
		class := "Undergraduate"
		if postgraduate {
			class = "Postgraduate"
		}
		student := person("student", n, class)
		g.add(student, Term("belongsTo"), school)
		for range 2 + g.IntN(3) {
			g.add(student, Term("attends"), local("module", g.IntN(modules)))
		}
		if postgraduate {
			g.add(student, Term("supervisor"), local("academic", g.IntN(academics)))
			g.add(student, Term("graduatedFrom"), Term("university", g.IntN(universities)))
		}
	}
}
