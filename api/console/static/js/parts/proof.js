// Proofs drawn as a graph: each conclusion on the left of the facts that a rule drew it from.

import { call } from "../api.js";
import { h, svg } from "../dom.js";
import { shorten } from "../format.js";
import { loadPrefixes, parse, show } from "../terms.js";

const node = { width: 262, height: 86, gapX: 46, gapY: 12, characters: 33 };
const mostNodes = 300;
const roles = ["subject", "predicate", "object"];

// layOut puts each leaf on a row of its own, and each conclusion level with the middle of its premises.
function layOut(proofs) {
  const placed = [];
  let rows = 0, visited = 0, cut = false;
  const place = (proof, depth) => {
    const room = ++visited < mostNodes;
    cut ||= !room && proof.premises?.length > 0;
    const premises = room ? (proof.premises ?? []).map((premise) => place(premise, depth + 1)) : [];
    const y = premises.length ? (premises[0].y + premises.at(-1).y) / 2 : rows++ * (node.height + node.gapY);
    placed.push({ proof, premises, x: depth * (node.width + node.gapX), y });
    return placed.at(-1);
  };
  proofs.forEach((proof) => place(proof, 0));
  return { placed, cut };
}

// namesOf finds words for the nodes that gyre named by a hash.
async function namesOf(placed) {
  const hashed = new Set(placed.flatMap(({ proof }) => [proof.subject, proof.object]).filter((term) => /^<urn:gyre:\w+:[0-9a-f]+>$/.test(term)));
  if (!hashed.size) return new Map();
  const { results } = await call("graph/query", { query: `SELECT ?node ?name { VALUES ?node { ${[...hashed].join(" ")} } ?node gyre:summary|gyre:path|rdfs:label ?name }` });
  return new Map(results.bindings.map((row) => [`<${row.node.value}>`, row.name.value]));
}

function edge(from, to) {
  const [x1, y1, x2, y2] = [from.x, from.y + node.height / 2, to.x + node.width + 5, to.y + node.height / 2];
  return svg("path.edge", { d: `M${x1} ${y1}C${x1 - node.gapX / 2} ${y1} ${x2 + node.gapX / 2} ${y2} ${x2} ${y2}` });
}

function box({ proof, premises, x, y }, names) {
  const asserted = proof.rule === "asserted";
  const text = (role) => names.get(proof[role]) ?? show(parse(proof[role]));
  // An IRI's end tells more than its start.
  const fit = (line) => (/^(<|loop:)/.test(line) && line.length > node.characters ? "…" + line.slice(1 - node.characters) : shorten(line, node.characters));
  return svg(`g.fact.${asserted ? "asserted" : "inferred"}`, { transform: `translate(${x} ${y})` },
    svg("title", roles.map(text).join("\n")),
    svg("rect", { width: node.width, height: node.height, rx: 8 }),
    svg("text.rule", { x: 12, y: 18 }, asserted ? "asserted" : shorten(`inferred by ${proof.rule}`, node.characters)),
    roles.map((role, i) => svg(`text.${role}`, { x: 12, y: 39 + i * 17 }, fit(text(role)))),
    premises.length > 0 && svg("path.arrow", { d: `M${node.width} ${node.height / 2}l8-4v8z` }));
}

// describeProofs reads all that drawing some proofs needs.
export async function describeProofs(proofs) {
  const [names] = await Promise.all([namesOf(layOut(proofs).placed), loadPrefixes()]);
  return { proofs, names: [...names] };
}

export function proofGraph({ proofs, names }) {
  const { placed, cut } = layOut(proofs);
  const known = new Map(names);
  const width = Math.max(...placed.map(({ x }) => x)) + node.width + 2;
  const height = Math.max(...placed.map(({ y }) => y)) + node.height + 2;
  return h("div.scroll.proof", { tabindex: 0 },
    svg("svg", { width, height, viewBox: `-1 -1 ${width} ${height}`, role: "group", "aria-label": "The proof" },
      placed.map((to) => to.premises.map((from) => edge(from, to))), placed.map((fact) => box(fact, known))),
    cut && h("p.muted", "The proof goes on; gyre explain prints all of it."));
}
