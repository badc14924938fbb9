// What a reality loop has found, and the sources of a research loop.

import { badge, card, facts, h, table } from "../dom.js";
import { words } from "../format.js";

const hypothesisTones = { confirmed: "good", refuted: "bad", open: "warn" };
const mostEvidence = 200;

const row = (...cells) => h("tr", cells.map((cell) => h("td", cell)));
const listing = (title, names, items, cells) => items?.length > 0 && card(title, table(names, items.map((item) => row(...cells(item)))));

function seal({ number, hash, floors }) {
  return card(`Seal ${number}`, facts(["Hash", h("code", hash)]),
    h("ul.findings.floors", floors.map((floor) => h("li", badge(floor.held ? "holds" : "fails", floor.held ? "good" : "bad"), h("b", words(floor.name)), h("span", floor.detail)))));
}

export function findings(report) {
  const remarks = [["scar", report.scars], ["violation", report.violations], ["action", report.actions], ["mod", report.mods]]
    .flatMap(([kind, items]) => (items ?? []).map((item) => ({ kind, ...item })));
  return [
    listing("Hypotheses", ["Id", "Statement", "Status"], report.hypotheses, (it) => [
      h("code", it.id), it.statement,
      h("span.badges", badge(it.status, hypothesisTones[it.status]), it.carried_from && badge("carried in"), report.tainted?.includes(it.id) && badge("tainted", "bad")),
    ]),
    listing(report.evidence_count > mostEvidence ? `Evidence, the latest ${mostEvidence}` : "Evidence", ["Label", "Content", "Source"], report.evidence?.slice(-mostEvidence),
      (it) => [badge(it.label, it.label === "OBS" || it.label === "DER" ? "good" : ""), it.content, h("code", it.source)]),
    listing("Actions, scars and violations", ["Kind", "Description", "Target"], remarks,
      (it) => [badge(it.kind, { scar: "warn", violation: "bad" }[it.kind]), it.description, it.target && h("code", it.target)]),
    report.seal && seal(report.seal),
  ];
}

export const sources = (passages) =>
  passages?.length > 0 && card("Sources", passages.map((p) => h("blockquote", h("p", p.excerpt || p.passage), h("footer", h("b", p.title), h("code", p.location)))));
