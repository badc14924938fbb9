// A loop's iterations, the latest first.

import { badge, facts, fold, h } from "../dom.js";
import { dollars, duration, moment, plural, words } from "../format.js";
import { diff } from "./diff.js";

const refused = (it) => it.result === "gate-refused" || it.result === "worker-error";

const repairExits = {
  rounds: "none was left to try",
  budget: "the time or the budget ran out",
  starved: "an earlier round used this one's time",
};

function tone(it) {
  if (!it.ended) return "busy";
  if (it.achieved || it.progress) return "good";
  return refused(it) ? "bad" : it.result ? "warn" : "";
}

function badges(it) {
  const blocked = it.gates?.filter((gate) => !gate.merge).length;
  return [
    it.strategy && badge(it.strategy),
    it.result && it.result !== "kept" && badge(words(it.result), refused(it) ? "bad" : ""),
    blocked > 0 && it.result !== "gate-refused" && badge("gate repaired", "warn"),
    it.check && badge(it.check.green ? "check passed" : it.check.failed ? `${it.check.failed} failing` : "check failed", it.check.green ? "good" : "bad"),
    it.verdict && badge(`score ${it.verdict.score.toFixed(2)}`, it.verdict.approved ? "good" : ""),
  ];
}

const finding = (f, tone) =>
  h("li", badge(words(f.rule), tone), f.path && h("code", f.line ? `${f.path}:${f.line}` : f.path), h("span", f.message));

const gate = (g, round, all) => [
  h("div", all.length > 1 && h("span.muted", `Call ${round + 1}: `), g.verdict),
  h("ul.findings", g.blockers?.map((f) => finding(f, "bad")), g.warnings?.map((f) => finding(f, "warn"))),
];

const list = (items) => items?.length > 0 && h("ul.plain", items.map((item) => h("li", item)));

const stepList = (steps) =>
  steps.length > 0 && h("div.steps", steps.map((step) => h(`span.${step.error ? "failed" : ""}`, { title: step.error }, words(step.stage), h("small", duration(step.ms)))));

function body(loop, it, steps) {
  return h("div.body",
    facts(
      ["Target", it.target],
      ["Maker", it.makers && `${it.makers.map((m) => (m.model ? `${m.worker} (${m.model})` : m.worker)).join(", ")}, ${plural(it.worker_calls, "call")}${it.timed_out ? ", timed out" : ""}`],
      ["Summary", it.summary],
      ["Gate", it.gates?.map(gate)],
      ["Check", it.check && [it.check.summary, list(it.check.failures?.slice(0, 10).map((f) => h("code", f.summary)))]],
      ["Repairs", it.repair_exit && repairExits[it.repair_exit]],
      ["Metric", it.metric != null && String(it.metric)],
      ["Judge", it.verdict && [`${it.verdict.judge.worker}: ${words(it.verdict.reason)}. `, it.verdict.next_action_hint]],
      ["Refused", list(it.refusals)],
      ["Error", it.error],
      ["Steps", stepList(steps)]),
    it.diff_blob && diff({ loop_id: loop.loop_id, iteration: it.number }, it.diff_blob));
}

export function timeline(loop) {
  const steps = Map.groupBy(loop.steps ?? [], (step) => step.iteration);
  return h("ol.timeline", loop.iterations.toReversed().map((it) => h(`li.${tone(it)}`,
    fold(`${loop.loop_id} ${it.number}`, [
      h("span.marker", it.number),
      h("span.what", it.summary || it.target || (it.ended ? `Iteration ${it.number}` : `${words(loop.stage ?? "working")}…`)),
      h("span.badges", badges(it)),
      h("span.when", it.worker_calls > 0 && h("b", dollars(it.cost_usd)), moment(it.started)),
    ], () => body(loop, it, steps.get(it.number) ?? [])))));
}
