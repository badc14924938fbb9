package research

import (
	"cmp"
	"context"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/scheduler/record"
	"github.com/gyre-rdf/gyre/store/sparql"
)

// action is what is done about a gap.
type action string

const (
	spawnTopic action = "topic"
	giveHint   action = "hint"  // the reason goes into the next prompt of ?loop
	moveUp     action = "queue" // ?loop goes ahead by its number of rows
)

// defaultRank is that of a gap query that gives none.
const defaultRank = 50

// gap is a gap query, with what the comment lines at its head say.
type gap struct {
	Gap
	action                    action
	objective, reason, search string // templates
	plan                      []string
	proof                     []string // triple patterns
	key                       []string // the variables that tell one gap from another; none means all
	rank                      float64
}

// storedGap is a user's gap query in the system graph.
type storedGap struct {
	ID   ontology.Term `rdf:"@id,GapQuery"`
	Name string        `rdf:"rdfs:label"`
	Text string        `rdf:"queryText"`
}

func gapIRI(name string) ontology.Term { return ontology.IRI("urn:gyre:gap:" + name) }

func invalidGap(format string, args ...any) *fault.Error {
	return fault.New(fault.Input, "invalid_gap_query", format, args...)
}

func parseGap(source Gap) (gap, error) {
	g := gap{Gap: source, action: spawnTopic, rank: defaultRank}
	for i, line := range strings.Split(source.Text, "\n") {
		comment, isComment := strings.CutPrefix(strings.TrimSpace(line), "#")
		if !isComment && comment != "" && !strings.HasPrefix(strings.ToUpper(comment), "PREFIX") {
			break
		}
		name, value, _ := strings.Cut(comment, ":")
		if err := g.set(strings.TrimSpace(name), strings.TrimSpace(value)); err != nil {
			return g, err.At(fault.Place{Line: i + 1})
		}
	}
	return g, nil
}

// set takes one comment line. A line of any other name is just a comment.
func (g *gap) set(name, value string) *fault.Error {
	switch name {
	case "action":
		if g.action = action(value); !slices.Contains([]action{spawnTopic, giveHint, moveUp}, g.action) {
			return invalidGap("%q is not an action", value).WithFix("use topic, hint or queue")
		}
	case "rank":
		rank, err := strconv.Atoi(value)
		if g.rank = float64(rank); err != nil || rank < 0 || rank > 100 {
			return invalidGap("the rank is %q", value).WithFix("give a whole number from 0 to 100")
		}
	case "objective":
		g.objective = value
	case "reason":
		g.reason = value
	case "search":
		g.search = value
	case "plan":
		g.plan = append(g.plan, value)
	case "proof":
		g.proof = append(g.proof, value)
	case "key":
		g.key = strings.Fields(strings.NewReplacer("?", " ", ",", " ").Replace(value))
	}
	return nil
}

// builtInGaps parses the embedded queries, which a test holds to the same rules as a user's.
var builtInGaps = sync.OnceValues(func() ([]gap, error) {
	files, err := fs.Glob(ontology.Gaps, "gaps/*.rq")
	gaps := make([]gap, len(files))
	for i, file := range files {
		text, err := ontology.Gaps.ReadFile(file)
		if err != nil {
			return nil, err
		}
		if gaps[i], err = parseGap(Gap{Name: strings.TrimSuffix(path.Base(file), ".rq"), Text: string(text), BuiltIn: true}); err != nil {
			return nil, err
		}
	}
	return gaps, err
})

// gaps returns the built-in queries and the user's, by name.
func (e *Engine) gaps(ctx context.Context) ([]gap, error) {
	builtIn, err := builtInGaps()
	if err != nil {
		return nil, err
	}
	stored, err := record.Find[storedGap](ctx, e.graph, record.System(`SELECT ?gap { ?gap a gyre:GapQuery }`, nil))
	if err != nil {
		return nil, err
	}
	gaps := slices.Clone(builtIn)
	for _, s := range stored {
		g, err := parseGap(Gap{Name: s.Name, Text: s.Text})
		if err != nil {
			return nil, err
		}
		gaps = append(gaps, g)
	}
	slices.SortFunc(gaps, func(a, b gap) int { return cmp.Compare(a.Name, b.Name) })
	return gaps, nil
}

// Gaps lists the gap queries.
func (e *Engine) Gaps(ctx context.Context, _ struct{}) (GapsResult, error) {
	gaps, err := e.gaps(ctx)
	var result GapsResult
	for _, g := range gaps {
		result.Gaps = append(result.Gaps, g.Gap)
	}
	return result, err
}

var gapName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,47}$`) })

// checkOwn refuses a name that a user's gap query cannot have.
func checkOwn(name string) error {
	if !gapName().MatchString(name) {
		return invalidGap("%q cannot name a gap query", name).WithFix("use up to 48 lower-case letters, digits and hyphens")
	}
	if _, err := fs.Stat(ontology.Gaps, "gaps/"+name+".rq"); err == nil {
		return fault.New(fault.Refused, "built_in_gap_query", "%s is built in", name).WithFix("choose another name, or dismiss its topics")
	}
	return nil
}

// AddGap stores a user's gap query, once it has run and its head agrees with its variables.
func (e *Engine) AddGap(ctx context.Context, request GapRequest) (Gap, error) {
	if err := checkOwn(request.Name); err != nil {
		return Gap{}, err
	}
	g, err := parseGap(Gap{Name: request.Name, Text: strings.TrimPrefix(request.Text, "\ufeff")})
	if err != nil {
		return Gap{}, err
	}
	if err := e.checkGap(ctx, g); err != nil {
		return Gap{}, err
	}
	if err := e.loops.Install(ctx); err != nil {
		return Gap{}, err
	}
	change := record.Change{Delete: []ontology.Triple{{S: gapIRI(g.Name)}}}
	change.Add(storedGap{gapIRI(g.Name), g.Name, g.Text})
	return g.Gap, record.Commit(ctx, e.graph, change)
}

func (e *Engine) checkGap(ctx context.Context, g gap) error {
	answer, _, err := e.ask(ctx, g, nil)
	if err != nil {
		return err
	}
	if answer.Form != sparql.FormSelect || len(answer.Vars) == 0 {
		return invalidGap("a gap query is a SELECT of at least one variable").WithFix("a CONSTRUCT is a rule")
	}
	used := slices.Clone(g.key)
	if g.action != spawnTopic {
		used = append(used, "loop")
	}
	for _, template := range append([]string{g.objective, g.reason, g.search}, g.plan...) {
		for _, field := range placeholder().FindAllStringSubmatch(template, -1) {
			used = append(used, field[2])
		}
	}
	for _, name := range used {
		if !slices.Contains(answer.Vars, name) {
			return invalidGap("the head of the query needs ?%s, which it does not select", name).WithFix("add ?%s to the SELECT", name)
		}
	}
	for _, pattern := range g.proof {
		if _, err := e.instantiate(ctx, g, pattern, nil); err != nil {
			return invalidGap("the proof line %q is not a triple pattern: %s", pattern, fault.From(err).Message)
		}
	}
	return nil
}

// RemoveGap drops a user's gap query. The next harvest withdraws its open topics.
func (e *Engine) RemoveGap(ctx context.Context, request GapName) (Gap, error) {
	if err := checkOwn(request.Name); err != nil {
		return Gap{}, err
	}
	stored, err := record.Find[storedGap](ctx, e.graph,
		record.System(`SELECT ?gap { ?gap a gyre:GapQuery ; rdfs:label ?name }`, record.Bindings{"name": ontology.String(request.Name)}))
	if err != nil {
		return Gap{}, err
	}
	if len(stored) == 0 {
		return Gap{}, fault.New(fault.NotFound, "gap_query_not_found", "there is no gap query %s", request.Name).WithFix("see gyre rules list")
	}
	var change record.Change
	change.Remove(stored[0])
	return Gap{Name: stored[0].Name, Text: stored[0].Text}, record.Commit(ctx, e.graph, change)
}
