package research

import (
	"cmp"
	"context"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/scheduler/record"
	"github.com/gyre-rdf/gyre/scheduler/research/internal/words"
	"github.com/gyre-rdf/gyre/store/sparql"
)

const (
	gapTimeout = 30 * time.Second
	maxGapRows = 200_000
)

// boundedAnswer refuses to grow past maxGapRows.
type boundedAnswer struct{ sparql.Answer }

func (a *boundedAnswer) Row(row []ontology.Term) error {
	if len(a.Rows) == maxGapRows {
		return fault.New(fault.Input, "gap_query_too_large", "the query gives more than %d rows", maxGapRows).WithFix("narrow it")
	}
	return a.Answer.Row(row)
}

// ask runs a gap query on the closure. stale says why its answer may be out of date.
func (e *Engine) ask(ctx context.Context, g gap, bindings record.Bindings) (answer sparql.Answer, stale string, err error) {
	var rows boundedAnswer
	query := record.Closure(g.Text, bindings)
	query.Timeout = gapTimeout
	info, err := e.graph.Query(ctx, query, &rows)
	return rows.Answer, info.Stale, err
}

// match is one gap: the rows of a gap query that agree on its key.
type match struct {
	gap  *gap
	key  string
	vars []string
	rows [][]ontology.Term
}

// matches runs a gap query and groups its rows, in an order that depends on the rows alone.
func (e *Engine) matches(ctx context.Context, g gap, bindings record.Bindings) (found []match, stale string, err error) {
	answer, stale, err := e.ask(ctx, g, bindings)
	if err != nil {
		return nil, "", err
	}
	slices.SortFunc(answer.Rows, slices.Compare)
	places := map[string]int{}
	for _, row := range slices.CompactFunc(answer.Rows, slices.Equal) {
		identity := []string{g.Name}
		for i, name := range answer.Vars {
			if len(g.key) == 0 && name != "score" || slices.Contains(g.key, name) {
				identity = append(identity, string(row[i]))
			}
		}
		key := record.Hash(identity...)
		if _, seen := places[key]; !seen {
			places[key], found = len(found), append(found, match{gap: &g, key: key, vars: answer.Vars})
		}
		found[places[key]].rows = append(found[places[key]].rows, row)
	}
	return found, stale, nil
}

// values returns the distinct terms of a variable.
func (m match) values(name string) []ontology.Term {
	column := slices.Index(m.vars, name)
	var values []ontology.Term
	seen := map[ontology.Term]bool{"": true}
	for _, row := range m.rows {
		if column >= 0 && !seen[row[column]] {
			seen[row[column]], values = true, append(values, row[column])
		}
	}
	return values
}

// rank adds up to 10 to the pattern's own, for the rows that show the gap. Each counts as its ?score, or else as 1.
func (m match) rank() float64 {
	evidence := float64(len(m.rows))
	if column := slices.Index(m.vars, "score"); column >= 0 {
		evidence = 0
		for _, row := range m.rows {
			if score, _ := strconv.ParseFloat(row[column].Value(), 64); score > 0 {
				evidence += score
			}
		}
	}
	return math.Round(10*(m.gap.rank+min(10, 1.5*math.Log2(max(1, evidence))))) / 10
}

// evidence changes when the rows or the query do.
func (m match) evidence() string {
	parts := []string{m.gap.Text}
	for _, row := range m.rows {
		for _, term := range row {
			parts = append(parts, string(term))
		}
	}
	return record.Hash(parts...)
}

// placeholder matches {name} for a variable's first value, {name*} for a list of its values and {#name} for their number.
var placeholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{(#?)\??(\w+)(\*?)\}`) })

const (
	maxListed = 3
	maxLine   = 600
)

// fill puts a match's values into a template. What it puts in is not read again.
func (m match) fill(ctx context.Context, template string, names *namer) string {
	return words.Line(placeholder().ReplaceAllStringFunc(template, func(field string) string {
		parts := placeholder().FindStringSubmatch(field)
		values, shown := m.values(parts[2]), 1
		if parts[1] == "#" {
			return strconv.Itoa(len(values))
		}
		if parts[3] == "*" {
			shown = maxListed
		}
		var listed []string
		for _, value := range values[:min(shown, len(values))] {
			listed = append(listed, names.name(ctx, value))
		}
		if shown > 1 && len(values) > shown {
			listed = append(listed, strconv.Itoa(len(values)-shown)+" more")
		}
		return enumerate(listed)
	}), maxLine)
}

func enumerate(items []string) string {
	if last := len(items) - 1; last > 0 {
		return strings.Join(items[:last], ", ") + " and " + items[last]
	}
	return strings.Join(items, "")
}

// wording is a match put into words.
type wording struct{ objective, reason, search, plan string }

// describe words a match. A query with no head is described by its name and its first row.
func (m match) describe(ctx context.Context, names *namer) wording {
	var fields, pairs []string
	for _, name := range m.vars {
		fields, pairs = append(fields, "{"+name+"}"), append(pairs, "?"+name+" = {"+name+"}")
	}
	g := m.gap
	w := wording{
		objective: m.fill(ctx, cmp.Or(g.objective, "Look into "+g.Name+": "+strings.Join(fields, ", ")), names),
		reason:    m.fill(ctx, cmp.Or(g.reason, "The gap query "+g.Name+" matched with "+strings.Join(pairs, ", ")+"."), names),
		search:    m.fill(ctx, cmp.Or(g.search, g.objective, strings.Join(fields, " ")), names),
	}
	for _, step := range g.plan {
		w.plan += m.fill(ctx, step, names) + "\n"
	}
	return w
}

// maxProvenRows bounds the rows of a match whose facts go into its proof.
const maxProvenRows = 5

// premises returns the facts that made the query match: its proof lines, or else its own triple patterns.
func (e *Engine) premises(ctx context.Context, m match) ([]ontology.Triple, error) {
	patterns := m.gap.proof
	if len(patterns) == 0 {
		prefixes, err := e.graph.Prefixes(ctx)
		if err != nil {
			return nil, err
		}
		required, err := sparql.TriplePatterns(m.gap.Text, prefixes)
		if err != nil || len(required) == 0 {
			return nil, err
		}
		patterns = []string{strings.Join(required, " . ")}
	}
	var premises []ontology.Triple
	for _, row := range m.rows[:min(len(m.rows), maxProvenRows)] {
		bindings := record.Bindings{}
		for i, name := range m.vars {
			if row[i] != "" {
				bindings[name] = row[i]
			}
		}
		for _, pattern := range patterns {
			facts, err := e.instantiate(ctx, *m.gap, pattern, bindings)
			if err != nil {
				return nil, err
			}
			for _, fact := range facts {
				if t := (ontology.Triple{S: fact[0], P: fact[1], O: fact[2]}); !slices.Contains(premises, t) {
					premises = append(premises, t)
				}
			}
		}
	}
	return premises, nil
}

// instantiate returns the triples of one solution of a pattern, read under the prefixes that its gap query declares.
func (e *Engine) instantiate(ctx context.Context, g gap, pattern string, bindings record.Bindings) ([][]ontology.Term, error) {
	prologue := strings.Join(prefixDeclaration().FindAllString(g.Text, -1), "\n")
	g.Text = prologue + "\nCONSTRUCT WHERE { " + pattern + "\n} LIMIT 1"
	answer, _, err := e.ask(ctx, g, bindings)
	return answer.Rows, err
}

var prefixDeclaration = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?im)^\s*PREFIX\s+[\w.-]*:\s*<[^>]*>`) })
