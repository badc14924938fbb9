package console_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/gyre-rdf/gyre/api/console"
	"github.com/gyre-rdf/gyre/scheduler/loop"
)

func TestHandlerServesItsFilesAlone(t *testing.T) {
	for request, want := range map[string]int{
		"GET /": http.StatusOK, "HEAD /js/main.js": http.StatusOK, "GET /css/base.css": http.StatusOK,
		"GET /js/": http.StatusNotFound, "GET /console.go": http.StatusNotFound, "POST /": http.StatusMethodNotAllowed,
	} {
		method, path, _ := strings.Cut(request, " ")
		response := httptest.NewRecorder()
		console.Handler().ServeHTTP(response, httptest.NewRequest(method, path, nil))
		policy := response.Header().Get("Content-Security-Policy")
		if response.Code != want || want == http.StatusOK && !strings.HasPrefix(policy, "default-src 'none'") {
			t.Errorf("%s gave %d, with the policy %q", request, response.Code, policy)
		}
	}
}

// TestConsole is one visit in one browser: each flow starts from what the one before left.
func TestConsole(t *testing.T) {
	s := newSite(t)
	browser := newTab(t, s.link)
	v := &visit{site: s}
	for _, flow := range []struct {
		name string
		run  func(*visit)
	}{
		{"sign in", (*visit).signIn},
		{"loops are listed as they come", (*visit).list},
		{"one loop's timeline", (*visit).timeline},
		{"a reality loop's findings", (*visit).findings},
		{"a topic's proof", (*visit).topics},
		{"decisions in the inbox", (*visit).inbox},
		{"query and explain", (*visit).query},
		{"markup stays text", (*visit).markup},
		{"drive, pause and stop", (*visit).control},
	} {
		if !t.Run(flow.name, func(t *testing.T) {
			s.t, v.tab = t, browser.in(t)
			flow.run(v)
		}) {
			return
		}
	}
}

type visit struct {
	*tab
	site            *site
	mended, inquiry loop.ID
	stuck           []loop.ID
}

func (v *visit) signIn() {
	v.do(chromedp.Navigate(v.base + "#token=wrong"))
	v.see("h1", "Sign in")
	v.photograph("signin")
	v.fill("input[name=token]", v.site.link+"\r")
	v.see(".empty", "No loops yet")
	if address := v.eval("location.href"); strings.Contains(address, "token") {
		v.t.Errorf("the token stays in the address %s", address)
	}
	v.do(chromedp.Reload())
	v.see("#connection", "Live")
}

func (v *visit) list() {
	v.mended = v.site.develop("Make the checkout tests pass", "fixer", fields{"judge": "reviewer", "max_iters": 8, "max_cost_usd": 3, "drive": true})
	for _, objective := range []string{"Add gift cards", "Upgrade the payment client", "Speed up the cart page"} {
		v.stuck = append(v.stuck, v.site.develop(objective, "idler", fields{"max_iters": 1, "drive": true}))
	}
	v.inquiry = v.site.inquire("Why does checkout time out at peak?", "All 20 connections were busy for 41 s")
	v.count("tbody tr", 5)
	v.see("tr:has(.badge.good)", "Make the checkout tests pass", "4 / 8", "$2.04 / $3.00")
	v.see("tr:has(.badge.bad):has(.fill.bad)", "Add gift cards", "max iters")
	v.photograph("loops")
}

func (v *visit) timeline() {
	v.click("a", "Make the checkout tests pass")
	v.count(".timeline > li", 4)
	v.see(".plot:has(circle)", "Judge's score", "0.94", "Spend", "$2.04")
	v.see(".diff .added", "+round_half_even = on")
	v.click(".timeline summary", "gate refused")
	v.see(".findings li", "protected path", "ci.yml")
	v.see(".timeline .diff .added", "+skip: slow")
	v.photograph("loop")
}

func (v *visit) findings() {
	v.visit("loops/", v.inquiry)
	v.see(".plot", "Zen margin")
	v.count(".plot circle", 2)
	v.see("tr:has(.badge.good)", "The connection pool is too small", "All 20 connections")
	v.see(".floors li:has(.bad)", "confidence capped")
	v.photograph("reality")
}

func (v *visit) topics() {
	v.visit("topics")
	v.click("button", "Look for topics")
	v.see(".item", "Retries amplify the load", "Find the root cause")
	v.photograph("topics")
	v.click(".item a", "Find the root cause")
	v.see(".proof .inferred", "gyre:hit")
	v.see(".proof .asserted", "( gyre:hasIteration gyre:failedWith )", "add-gift-cards/iteration/1")
	v.count(".proof .edge", 9)
	v.count(".proof .asserted", 7) // the axiom is drawn once
	v.photograph("topic")
	v.click("button", "Accept")
	v.see(".heading .badge", "accepted")
}

func (v *visit) inbox() {
	v.visit("inbox")
	v.click("summary", "Review the changes")
	v.see(".diff .added", "+idempotency_keys = on")
	v.see("#waiting", "")
	v.photograph("inbox")
	item := func(id loop.ID) string { return `.item:has([data-key="` + string(id) + `"]) button` }

	v.click(item(v.inquiry), "Reject")
	v.click("dialog button", "Not now")
	v.click(item(v.mended), "Accept")
	v.click("dialog button", "Accept")
	v.count(item(v.mended), 0)
	text, err := os.ReadFile(filepath.Join(v.site.project, settingsFile))
	if decision := v.site.show(v.mended).Decision; err != nil || strings.Contains(string(text), "off") || decision.By != "console" {
		v.t.Errorf("after accepting: %+v, %v, and the file holds:\n%s", decision, err, text)
	}
	if decision := v.site.show(v.inquiry).Decision; decision != nil {
		v.t.Errorf("declining the question decided %+v", decision)
	}
	v.click(item(v.inquiry), "Reject")
	v.click("dialog button", "Reject")
	v.await("the rejection", func() bool {
		decision := v.site.show(v.inquiry).Decision
		return decision != nil && !decision.Accepted
	})

	v.click(item(v.stuck[0]), "Resume")
	v.fill("dialog input", "7\r")
	v.count(item(v.stuck[0]), 0)
	if l := v.site.show(v.stuck[0]); l.MaxIters != 7 || l.Status != loop.Pending {
		v.t.Errorf("after resuming, the loop is %s with max_iters %d", l.Status, l.MaxIters)
	}
}

func (v *visit) query() {
	v.site.do("update", fields{"update": `PREFIX : <http://example.org/> INSERT DATA {
		:Gateway rdfs:subClassOf :Service . :calls rdfs:range :Gateway . :checkout :calls :payments .
		:motto rdfs:subPropertyOf :says . :payments :motto "a \"quoted\"\nline"@en }`})
	v.visit("query")
	for _, example := range []string{"Loops and their cost", "Failures that loops share", "Lessons", "Any triples"} {
		v.click(".examples button", example)
		v.see(".results tbody tr", "")
	}
	v.fill("textarea", "SELECT * { ?s ?p ?o }")
	for _, turn := range [][2]string{{"Run", "Rows 1 to 200"}, {"Next", "Rows 201 to"}, {"Next", "Rows 401 to"}, {"Previous", "Rows 201 to"}} {
		v.click("button", turn[0])
		v.see(".results", turn[1])
	}
	v.fill("textarea", "SELECT ?x { ?x a }")
	v.click("button", "Run")
	v.see(".results .bad pre", "^")
	v.fill("textarea", "SELECT ?x { ?x a <http://example.org/Service> }")
	v.click("button", "Run")
	v.click(".results .term", "payments")
	v.click(`.results tr:has([title$="/says"]) button`, "Why?")
	v.see(".proof .inferred", "prp-spo1")
	v.click(`.results tr:has([title$="/Service"]) button`, "Why?")
	v.see(".proof .asserted", "rdfs:range", "rdfs:subClassOf", "checkout")
	v.eval(`document.documentElement.style.colorScheme = "dark"`)
	v.photograph("query")
	v.eval(`document.documentElement.style.colorScheme = ""`)
}

func (v *visit) markup() {
	id := v.site.inquire(markup, markup)
	for _, page := range []struct{ path, selector string }{
		{"loops", "td a"}, {"inbox", ".item a"}, {"loops/" + string(id), "h1"}, {"loops/" + string(id), "td"},
	} {
		v.visit(page.path)
		v.see(page.selector, markup)
		if made := v.eval(`document.querySelectorAll("main img, main script").length + " " + document.title.includes("owned")`); made != "0 false" {
			v.t.Errorf("on %s the markup took effect: %s", page.path, made)
		}
	}
	v.visit("query")
	v.fill("textarea", "SELECT ?o { ?l gyre:objective ?o } # <b>x</b>")
	v.click("button", "Run")
	v.see(".results td", markup)
	v.count("main b, main img", 0)
	refusal := v.eval(`(() => { try { document.body.insertAdjacentHTML("beforeend", "<i>") } catch (e) { return e.name } })()`)
	if refusal != "TypeError" {
		v.t.Errorf("the policy lets a script parse markup: %s", refusal)
	}
}

func (v *visit) control() {
	must(v.t, os.WriteFile(filepath.Join(v.site.project, settingsFile), []byte("a = off\nb = off\n"), 0o600))
	id := v.site.develop("Turn on the new settings", "slow", nil)
	v.visit("loops/", id)
	v.click("button", "Drive")
	v.see(".lead", "running", "act")
	v.click("button", "Pause")
	v.see("#toasts", "pauses")
	v.site.proceed <- struct{}{}
	v.see(".lead", "paused")
	v.click("button", "Resume")
	v.click("button", "Drive")
	v.see(".timeline", "Turn on a")
	v.see(".lead", "running")

	v.click("button", "Stop everything")
	v.click("dialog button", "Stop everything")
	v.see("#stopped", "Hard stop")
	v.see(".lead", "hard stop")
	v.do(chromedp.EmulateViewport(400, 800))
	if overflow := v.eval("document.documentElement.scrollWidth > innerWidth"); overflow != "false" {
		v.t.Error("the page is wider than a phone")
	}
	v.photograph("phone")
}
