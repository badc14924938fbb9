// Proofs drawn as a graph: each conclusion on the left of the facts that a rule drew it from.

import { call } from "../api.js";
import { h, svg } from "../dom.js";
import { shorten } from "../format.js";
import { loadPrefixes, parse, show } from "../terms.js";

const node = { narrowest: 262, widest: 430, height: 82, gapX: 56, gapY: 10, padding: 12, character: 7.25 };
const usualWidth = 1020; // of the room for the whole graph
const mostNodes = 300;
const roles = ["subject", "predicate", "object"];
const [first, rest] = ["first", "rest"].map((name) => `<http://www.w3.org/1999/02/22-rdf-syntax-ns#${name}>`);

// foldLists takes the cells of RDF lists out of a rule's premises, and gives each axiom its list's members instead.
function foldLists(premises = []) {
  const cells = premises.filter((p) => p.rule === "asserted" && p.subject.startsWith("_:") && [first, rest].includes(p.predicate));
  const folded = new Set();
  const members = (head) => {
    const own = cells.filter((cell) => cell.subject === head && !folded.has(cell));
    own.forEach((cell) => folded.add(cell));
    return [first, rest].flatMap((link) => own.filter((cell) => cell.predicate === link).flatMap((cell) => (link === first ? cell.object : members(cell.object))));
  };
  return premises.map((p) => (cells.includes(p) ? p : { ...p, members: members(p.object) })).filter((p) => !folded.has(p));
}

// layOut puts each leaf on a row of its own, and each conclusion level with the premises that are
// first drawn for it. A leaf that several conclusions of one column use is drawn once.
function layOut(proofs) {
  const placed = [];
  const leaves = new Map();
  let rows = 0, visited = 0, cut = false;
  const place = (proof, column) => {
    const key = JSON.stringify([column, ...roles.map((role) => proof[role])]);
    if (leaves.has(key)) return leaves.get(key);
    const room = ++visited < mostNodes;
    cut ||= !room && proof.premises?.length > 0;
    const from = rows;
    const premises = room ? foldLists(proof.premises).map((premise) => place(premise, column + 1)) : [];
    if (rows === from) rows++;
    const fact = { proof, premises, column, row: (from + rows - 1) / 2 };
    if (!premises.length) leaves.set(key, fact);
    placed.push(fact);
    return fact;
  };
  proofs.forEach((proof) => place(proof, 0));
  return { placed, rows, cut };
}

// namesOf finds words for the nodes that gyre named by a hash.
async function namesOf(placed) {
  const hashed = new Set(placed.flatMap(({ proof }) => [proof.subject, proof.object]).filter((term) => /^<urn:gyre:\w+:[0-9a-f]+>$/.test(term)));
  if (!hashed.size) return [];
  const { results } = await call("graph/query", { query: `SELECT ?node ?name { VALUES ?node { ${[...hashed].join(" ")} } ?node gyre:summary|gyre:path|rdfs:label ?name }` });
  return results.bindings.map((row) => [`<${row.node.value}>`, row.name.value]);
}

// describeProofs reads all that drawing some proofs needs.
export async function describeProofs(proofs) {
  const [names] = await Promise.all([namesOf(layOut(proofs).placed), loadPrefixes()]);
  return { proofs, names };
}

function box({ proof, premises }, width, names) {
  const asserted = proof.rule === "asserted";
  const name = (term) => names.get(term) ?? show(parse(term));
  const text = (role) => (role === "object" && proof.members?.length ? `( ${proof.members.map(name).join(" ")} )` : name(proof[role]));
  const room = Math.floor((width - 2 * node.padding) / node.character);
  // An IRI's end tells more than its start.
  const fit = (line) => (/^(<|loop:)/.test(line) && line.length > room ? "…" + line.slice(1 - room) : shorten(line, room));
  return [
    svg("title", roles.map(text).join("\n")),
    svg("rect", { width, height: node.height, rx: 8 }),
    svg("text.rule", { x: node.padding, y: 18 }, asserted ? "asserted" : shorten(`inferred by ${proof.rule}`, room)),
    roles.map((role, i) => svg(`text.${role}`, { x: node.padding, y: 37 + i * 17 }, fit(text(role)))),
    premises.length > 0 && svg("path.arrow", { d: `M${width} ${node.height / 2}l8-4v8z` }),
  ];
}

export function proofGraph({ proofs, names }) {
  const { placed, rows, cut } = layOut(proofs);
  const known = new Map(names);
  const columns = Math.max(...placed.map(({ column }) => column)) + 1;
  const width = Math.max(node.narrowest, Math.min(node.widest, (usualWidth + node.gapX) / columns - node.gapX));
  const x = (fact) => fact.column * (width + node.gapX);
  const y = (fact) => fact.row * (node.height + node.gapY);
  const edge = (from, to) => {
    const [y1, x2, y2] = [y(from) + node.height / 2, x(to) + width + 5, y(to) + node.height / 2];
    return svg("path.edge", { d: `M${x(from)} ${y1}C${x(from) - node.gapX / 2} ${y1} ${x2 + node.gapX / 2} ${y2} ${x2} ${y2}` });
  };
  const size = { width: columns * (width + node.gapX) - node.gapX + 2, height: rows * (node.height + node.gapY) - node.gapY + 2 };
  return h("div.scroll.proof", { tabindex: 0 },
    svg("svg", { ...size, viewBox: `-1 -1 ${size.width} ${size.height}`, role: "group", "aria-label": "The proof" },
      placed.map((to) => to.premises.map((from) => edge(from, to))),
      placed.map((fact) => svg(`g.${fact.proof.rule === "asserted" ? "asserted" : "inferred"}`, { transform: `translate(${x(fact)} ${y(fact)})` }, box(fact, width, known)))),
    cut && h("p.muted", "The proof goes on; gyre explain prints all of it."));
}
