import { call } from "../api.js";
import { card, empty, h, heading, later, problem, table } from "../dom.js";
import { duration, plural } from "../format.js";
import { editor } from "../parts/editor.js";
import { describeProofs, proofGraph } from "../parts/proof.js";
import { loadPrefixes, show, spell } from "../terms.js";

const pageSize = 200;
const draftKey = "gyre-query";
const roles = ["subject", "predicate", "object"];

const examples = {
  "Loops and their cost": "SELECT ?loop ?status ?cost {\n  ?loop a gyre:Loop ; gyre:status ?status .\n  OPTIONAL { ?loop gyre:costUsd ?cost }\n}\nORDER BY DESC(?cost)",
  "Failures that loops share": "SELECT ?failure (COUNT(DISTINCT ?loop) AS ?loops) {\n  ?loop gyre:hasIteration/gyre:failedWith/gyre:summary ?failure\n}\nGROUP BY ?failure\nORDER BY DESC(?loops)",
  "Lessons": "SELECT ?lesson ?loop {\n  [] a gyre:Lesson ; gyre:advice ?lesson ; gyre:learnedBy ?loop\n}",
  "Any triples": "SELECT ?s ?p ?o { ?s ?p ?o }\nLIMIT 100",
};

const about = (term) => `SELECT ?s ?p ?o {\n  VALUES ?s { ${spell(term)} }\n  ?s ?p ?o\n}\nORDER BY ?p ?o`;

// tripleIn names the columns that make a triple of each row, if there are such.
const tripleIn = (vars) => [["s", "p", "o"], roles].find((names) => names.every((name) => vars.includes(name)));

function explainer() {
  const inputs = roles.map((role) => h("input", { name: role, required: true, placeholder: role, "aria-label": role, spellcheck: "false" }));
  const output = h("div");
  const explain = async () => {
    const { proof } = await call("graph/explain", Object.fromEntries(inputs.map((input) => [input.name, input.value])));
    return proof ? proofGraph(await describeProofs([proof])) : empty("This triple does not follow from the graph");
  };
  const onsubmit = (event) => {
    event.preventDefault();
    output.replaceChildren(later(explain()));
  };
  const form = h("form.explain", { onsubmit }, inputs, h("button", "Explain"));
  const element = card("Explain a triple", form, output);
  return {
    element,
    ask(terms) {
      inputs.forEach((input, i) => (input.value = spell(terms[i])));
      form.requestSubmit();
      element.scrollIntoView({ block: "center" });
    },
  };
}

function rows({ head: { vars = [] }, results }, open, why) {
  const triple = tripleIn(vars);
  const cell = (term) => term?.type === "uri"
    ? h("button.term", { type: "button", title: `All about ${term.value}`, onclick: () => open(about(term)) }, show(term))
    : term && h("span.literal", show(term));
  const explain = (row) => triple.every((name) => row[name]) &&
    h("button.small", { type: "button", onclick: () => why(triple.map((name) => row[name])) }, "Why?");
  return table([...vars.map((name) => `?${name}`), ...(triple ? [""] : [])],
    results.bindings.map((row) => h("tr", vars.map((name) => h("td", cell(row[name]))), triple && h("td.end", explain(row)))));
}

function view() {
  const text = editor(() => run());
  const asserted = h("input", { type: "checkbox" });
  const output = h("div.results");
  const proofs = explainer();
  let running;

  function open(query) {
    text.text = query;
    run();
  }

  // run shows the last of some pages, each of which is where it starts: {offset, cursor}.
  async function run(pages = [{ offset: 0 }], request = { query: text.text, asserted: asserted.checked }) {
    const { offset, cursor } = pages.at(-1);
    running?.abort();
    const mine = (running = new AbortController());
    const started = performance.now();
    sessionStorage.setItem(draftKey, request.query);
    output.replaceChildren(h("p.muted", "Running… ", h("button.small", { type: "button", onclick: () => mine.abort() }, "Stop")));
    let content;
    try {
      const [answer] = await Promise.all([call("graph/query", { ...request, limit: pageSize, cursor }, mine.signal), loadPrefixes()]);
      const page = (label, to) => h("button.small", { type: "button", onclick: () => run(to, request) }, label);
      const count = answer.results?.bindings.length;
      const size = !answer.results ? "Answer" : offset || answer.next_offset ? `Rows ${offset + 1} to ${offset + count}` : plural(count, "row");
      content = card([size, h("span.muted", duration(performance.now() - started)),
        h("span.actions", offset > 0 && page("Previous", pages.slice(0, -1)),
          answer.next_cursor && page("Next", [...pages, { offset: answer.next_offset, cursor: answer.next_cursor }]))],
        answer.stale && h("p.notice.warn", answer.stale),
        answer.results ? count > 0 && rows(answer, open, proofs.ask) : h("p.answer", answer.boolean ? "Yes" : "No"));
    } catch (error) {
      content = mine.signal.aborted ? h("p.muted", "Stopped.") : problem(error);
    }
    if (running === mine) output.replaceChildren(content);
  }

  text.text = sessionStorage.getItem(draftKey) ?? Object.values(examples)[0];
  return h("div.page",
    heading("Query", "SPARQL over every graph and all that follows from them. Click a term to see its triples, and ask why any of them holds."),
    card(null, text.element, h("div.toolbar",
      h("div.examples", Object.entries(examples).map(([name, query]) => h("button.small", { type: "button", onclick: () => open(query) }, name))),
      h("label", asserted, "Asserted only"),
      h("button.primary", { type: "button", title: "Ctrl+Enter", onclick: () => run() }, "Run"))),
    output, proofs.element);
}

export const queryPage = { title: "Query", still: true, load: () => null, view };
