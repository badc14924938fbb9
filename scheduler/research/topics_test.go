package research_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/scheduler"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/research"
)

// brokenLinks gives a document for each name. The nth links to a missing guide n times.
func brokenLinks(names ...string) (files []string) {
	for n, name := range names {
		text := ""
		for i := range n + 1 {
			text += fmt.Sprintf("Step %c is in [the %s guide](guide.md).\n\n", 'A'+i, name)
		}
		files = append(files, name+".md", text)
	}
	return files
}

func objectives(topics []research.Topic) (text string) {
	for _, topic := range topics {
		text += topic.Objective + "\n"
	}
	return text
}

func TestTheOverflowComesNextCycleAndThenNothing(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.ingest(brokenLinks("backup", "restore", "deploy", "upkeep", "billing", "search", "login")...)
	first, second, third := b.cycle().NewTopics, b.cycle().NewTopics, b.cycle().NewTopics
	if len(first) != 5 || len(second) != 2 || len(third) != 0 {
		t.Fatalf("the cycles spawned %d, %d and %d", len(first), len(second), len(third))
	}
	contains(t, objectives(second), "backup.md", "restore.md")
	if listed := b.topics(); objectives(listed) != objectives(append(first, second...)) || !strings.Contains(listed[0].Objective, "login.md") {
		t.Errorf("not by rank:\n%s", objectives(listed))
	}
	if intake := must(b.loops.List(t.Context(), scheduler.ListRequest{})).Loops; len(intake) > 0 {
		t.Errorf("topics that nobody accepted are in the intake: %+v", intake)
	}
}

func TestDecisionsStand(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.ingest(brokenLinks("backup", "restore", "deploy")...)
	spawned := b.reason().NewTopics
	dismissed, accepted := research.TopicRequest{LoopID: spawned[0].LoopID}, research.TopicRequest{LoopID: spawned[1].LoopID}
	if topic := must(b.Dismiss(t.Context(), dismissed)); topic.State != research.Dismissed || topic.Status != loop.Cancelled {
		t.Errorf("%+v", topic)
	}
	if _, err := b.Accept(t.Context(), dismissed); err == nil || fault.From(err).Code != "topic_closed" {
		t.Errorf("accepting a dismissed topic: %v", err)
	}
	must(b.Accept(t.Context(), accepted))
	must(b.loops.Cancel(t.Context(), named(loop.ID(spawned[2].LoopID))))
	if b.cycle(); must(b.Why(t.Context(), accepted)).Status != loop.Completed {
		t.Error("the accepted topic has a source, and did not complete")
	}

	b.ingest("guide.md", "All is here.")
	b.cycle()
	b.remove("guide.md")
	b.ingest(brokenLinks("restore", "deploy", "backup")...)
	if again := b.cycle().NewTopics; len(again)+len(b.topics()) > 0 {
		t.Errorf("these came back:\n%s", objectives(again))
	}
}

func TestATopicGoesAndReturnsWithItsPremise(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.ingest(brokenLinks("backup")...)
	topic := b.reason().NewTopics[0]
	b.ingest(brokenLinks("backup", "backup")...)
	if b.quiet(); b.topics()[0].Rank <= topic.Rank {
		t.Errorf("more evidence left the topic as %+v", b.topics())
	}

	b.ingest("guide.md", "Back up daily.")
	if withdrawn := b.reason().Withdrawn; !slices.Equal(withdrawn, []string{topic.LoopID}) || len(b.topics()) > 0 {
		t.Fatalf("withdrawn: %q", withdrawn)
	}
	gone := must(b.Why(t.Context(), research.TopicRequest{LoopID: topic.LoopID}))
	contains(t, string(gone.State)+strings.Join(gone.Why, "\n"), "withdrawn", "no longer holds")

	b.remove("guide.md")
	b.ingest()
	if back := b.reason().NewTopics; len(back) != 1 || back[0].Objective != topic.Objective {
		t.Errorf("%+v", back)
	}
}

func TestAQueryFocusesReasoning(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.ingest(brokenLinks("backup", "billing")...)
	focus := func(query string) research.ReasonResult {
		return must(b.Reason(t.Context(), research.ReasonRequest{Query: query}))
	}
	if result := focus("quantum gravity"); len(result.NewTopics)+result.Deferred > 0 || result.Inferred == 0 {
		t.Errorf("%+v", result)
	}
	if got := focus("backups").NewTopics; len(got) != 1 || !strings.Contains(got[0].Objective, "backup.md") {
		t.Errorf("%+v", got)
	}
	if result := focus("tainted-document"); len(result.NewTopics) != 1 || len(result.Related) != 1 {
		t.Errorf("%+v", result)
	}
}

func TestConcurrentHarvestsSpawnEachTopicOnce(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.ingest(brokenLinks("backup", "restore", "deploy")...)
	var group sync.WaitGroup
	var spawned [3][]research.Topic
	for i := range spawned {
		group.Go(func() { spawned[i] = must(b.Cycle(t.Context(), research.CycleRequest{})).NewTopics })
	}
	if group.Wait(); len(slices.Concat(spawned[:]...)) != 3 || len(b.topics()) != 3 {
		t.Errorf("%d reported, %d listed", len(slices.Concat(spawned[:]...)), len(b.topics()))
	}
}

func TestAUsersGapQuery(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.update(`PREFIX : <urn:shop:> INSERT DATA { :Pump rdfs:subClassOf :Machine . :p1 a :Pump ; rdfs:label "the bilge pump" . :p2 a :Pump ; :manual :m }`)
	must(b.AddGap(t.Context(), research.GapRequest{Name: "no-manual", Text: "PREFIX : <urn:shop:>\r\n# objective: Find a manual for {m}\r\n" +
		"SELECT ?m { ?m a :Machine FILTER NOT EXISTS { ?m :manual ?any } }"}))
	topic := b.fires("no-manual", "Find a manual for the bilge pump", "is of the class Pump")
	if topic.StatusReason != loop.ReasonNoSources {
		t.Errorf("%+v", topic)
	}
	b.ingest("pump.md", "This is the manual for the bilge pump.")
	if b.cycle(); len(b.topics()) != 1 || len(b.topics()[0].Sources) != 1 || b.topics()[0].StatusReason != "" {
		t.Errorf("a topic stays listed, with its sources: %+v", b.topics())
	}

	must(b.RemoveGap(t.Context(), research.GapName{Name: "no-manual"}))
	listed := slices.ContainsFunc(must(b.Gaps(t.Context(), struct{}{})).Gaps, func(g research.Gap) bool { return !g.BuiltIn })
	if listed || len(b.reason().Withdrawn) != 1 {
		t.Error("the query, or its topic, is still there")
	}
}

func TestATopicMergesIntoALoopThatAsksTheSame(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.submit(scheduler.SubmitRequest{Objective: "Pumps and their manuals"})
	must(b.AddGap(t.Context(), research.GapRequest{Name: "manual", Text: "# objective: Find a manual for the {x}\nSELECT ?x { VALUES ?x { 'pump' 'valve' } }"}))
	if b.cycle(); objectives(b.topics()) != "Find a manual for the valve\n" {
		t.Errorf("%+v", b.topics())
	}
}

func TestASelfFeedingPatternStopsAtTheDepthCap(t *testing.T) {
	t.Parallel()
	for _, text := range []string{`SELECT ?loop { ?loop a gyre:Loop }`, `SELECT ?objective { ?loop gyre:objective ?objective }`} {
		b := newBench(t)
		b.submit(scheduler.SubmitRequest{Objective: "seed"})
		must(b.AddGap(t.Context(), research.GapRequest{Name: "echo", Text: text}))
		var depths []int
		for range 5 {
			for _, topic := range b.cycle().NewTopics {
				depths = append(depths, topic.Depth)
			}
		}
		if !slices.Equal(depths, []int{1, 2, 3}) {
			t.Errorf("%s spawned at the depths %v", text, depths)
		}
	}
}

func TestBadGapQueriesAreRefused(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	const fine = "SELECT ?x { ?x a <urn:x:T> }"
	for want, request := range map[string]research.GapRequest{
		"cannot name":          {Name: "../x", Text: fine},
		"is built in":          {Name: "shared-blocker", Text: fine},
		"is a SELECT":          {Name: "x", Text: "ASK { ?s ?p ?o }"},
		"2:":                   {Name: "x", Text: "# a comment\nSELECT ?x {"},
		"needs ?y":             {Name: "x", Text: "# objective: {y}\n" + fine},
		"needs ?loop":          {Name: "x", Text: "# action: hint\n" + fine},
		"from 0 to 100":        {Name: "x", Text: "# rank: high\n" + fine},
		"not a triple pattern": {Name: "x", Text: "# proof: ?x\n" + fine},
	} {
		_, err := b.AddGap(t.Context(), request)
		contains(t, fmt.Sprint(err), want)
	}
}

func TestBuiltInGapQueriesMeetTheRulesForAUsers(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	for _, file := range must(ontology.Gaps.ReadDir("gaps")) {
		if _, err := b.AddGap(t.Context(), research.GapRequest{Name: "copy", Text: string(must(ontology.Gaps.ReadFile("gaps/" + file.Name())))}); err != nil {
			t.Errorf("%s: %v", file.Name(), err)
		}
	}
}
