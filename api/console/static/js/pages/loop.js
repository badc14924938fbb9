import { call, loops } from "../api.js";
import { card, empty, facts, h, heading, route } from "../dom.js";
import { dollars, duration, moment, number, plural } from "../format.js";
import { diff } from "../parts/diff.js";
import { findings, sources } from "../parts/findings.js";
import { actions, budgets, edits, finished, standing, statusBadge } from "../parts/loop.js";
import { plot } from "../parts/plot.js";
import { timeline } from "../parts/timeline.js";

const twoPlaces = (value) => value.toFixed(2);

// plotWidth is about the width that a plot gets, so that its text is drawn at its own size.
const plotWidth = (plots) => Math.max(260, document.querySelector("main").clientWidth / plots - 48);

// spending adds up what the calls cost, by iteration. Calls of unknown cost are left out.
function spending(loop) {
  const totals = new Map();
  let sum = 0;
  for (const step of loop.steps ?? []) {
    if (step.cost_usd != null) totals.set(step.iteration, (sum += step.cost_usd));
  }
  return [...totals];
}

function plots(loop, report) {
  const series = (value) => loop.iterations.filter((it) => value(it) != null).map((it) => [it.number, value(it)]);
  const peak = (points) => Math.max(...points.map(([, value]) => value));
  const spend = spending(loop);
  const failing = series((it) => it.check && (it.check.green ? 0 : it.check.failed || 1));
  const metric = series((it) => it.metric);
  const nearCap = peak(spend) > loop.max_cost_usd / 2;
  return [
    { title: "Judge's score", points: series((it) => it.verdict?.score), top: 1, format: twoPlaces, marks: [[loop.judge_threshold, "threshold"]] },
    { title: "Zen margin", points: (report?.margins ?? []).map((m) => [m.iteration, m.zen_margin]), top: 1, format: twoPlaces, marks: [[0.5, "go on once"], [0.2, "seal"]] },
    { title: "Metric", points: metric, top: Math.max(0, peak(metric)), format: (value) => value.toLocaleString("en-US", { maximumSignificantDigits: 4 }) },
    { title: "Failing", points: failing, top: Math.max(2, Math.ceil(peak(failing) / 2) * 2), format: number },
    {
      title: loop.cost_usd == null ? "Known spend" : "Spend", points: spend, format: dollars,
      top: Math.max(peak(spend), nearCap ? loop.max_cost_usd : 0.02), marks: nearCap ? [[loop.max_cost_usd, "cap"]] : [],
    },
  ].filter(({ points }) => points.length > 0).map((one, _, all) => plot({ ...one, width: plotWidth(all.length), last: Math.max(loop.iters, one.points.at(-1)[0]) }));
}

function settings(loop) {
  const code = (text) => text && h("code", text);
  const link = (id) => id && h("a", { href: route("loops", id) }, id);
  return facts(
    ["Workspace", loop.workspace && h("code", { title: loop.workspace }, loop.workspace.split("/").at(-1))], ["Check", code(loop.validation_cmd)], ["End state", loop.end_state], ["Skill", code(loop.skill_ref)],
    ["Worker", loop.worker && `${loop.worker}, ${plural(loop.worker_calls, "call")}`],
    ["Judge", loop.judge ? `${loop.judge}, ${plural(loop.judge_calls, "call")}` : loop.unjudged && "none: it completed on its check alone"],
    ["Autonomy", loop.autonomy], ["Branch", code(loop.branch)], ["Protects", code(loop.protect?.join(", "))],
    ["Spawned by", link(loop.spawned_by)], ["Followed by", link(loop.successor)],
    ["Proof", loop.origin === "topic" && h("a", { href: route("topics", loop.loop_id) }, "why it was spawned")],
    ["Unconfirmed", loop.unconfirmed_usd && `${dollars(loop.unconfirmed_usd)}, reserved for calls whose cost has not arrived`],
    ["Created", moment(loop.created)], ["Time used", duration(loop.elapsed_ms)]);
}

export const loopPage = {
  title: "Loop",
  async load(id) {
    const loop = await loops("log", { loop_id: id });
    const request = { loop_id: loop.loop_id };
    return {
      loop,
      report: loop.kind === "reality" ? await call("reality/loop", { mode: "report", ...request }) : null,
      brief: loop.kind === "research" ? await call("research/brief", request).catch(() => null) : null, // it may have none yet
    };
  },
  view({ loop, report, brief }) {
    const hasWork = edits(loop) && loop.tree !== loop.base_tree && loop.decision?.accepted !== false;
    return h("div.page",
      heading(loop.objective, [statusBadge(loop), h("span", standing(loop)), h("code", loop.loop_id)], actions(loop)),
      loop.detail && h(`p.notice.${{ completed: "good", stopped: "bad" }[loop.status] ?? ""}`, loop.detail),
      h("div.plots", plots(loop, report)),
      h("div.columns",
        h("div.stack",
          card("Timeline", loop.iterations?.length ? timeline(loop) : empty("No iteration yet")),
          hasWork && card(finished(loop) ? "Changes" : "Changes so far", diff({ loop_id: loop.loop_id }, loop.tree)),
          report && findings(report), sources(brief?.sources)),
        h("div.stack",
          card("Budgets", h("div.budgets", budgets(loop).map(([name, meter]) => h("div", h("span.muted", name), meter)))),
          card("Details", settings(loop)),
          loop.plan && card("Plan", h("ol.plain", loop.plan.map((step) => h("li", step.text)))),
          loop.dead_ends && card("Dead ends", h("ul.plain", loop.dead_ends.map((end) => h("li", end.summary)))))));
  },
};
