// What every page shows of a loop: its status, its budgets and what can be done with it.

import { button } from "../act.js";
import { call, loops } from "../api.js";
import { badge, h, route } from "../dom.js";
import { dollars, duration, number, words } from "../format.js";

const statusTones = { running: "busy", completed: "good", stopped: "bad", waiting: "warn", paused: "warn" };

export const edits = (loop) => loop.kind === "develop" || loop.kind === "skill";
export const finished = (loop) => loop.status === "completed" || loop.status === "cancelled";
export const loopLink = (loop) => h("a.objective", { href: route("loops", loop.loop_id), "data-key": loop.loop_id }, loop.objective);
export const statusBadge = (loop) => badge(loop.status, `dot.${statusTones[loop.status] ?? ""}`);

// standing says in a few words why a loop has its status.
export function standing(loop) {
  if (loop.decision) return `${loop.decision.accepted ? "accepted" : "rejected"} by ${loop.decision.by}`;
  if (loop.status === "running") return loop.driven ? words(loop.stage ?? "") : "its driver has gone";
  if (loop.waiting_on) return loop.waiting_on === "person" ? "on you" : `on ${words(loop.waiting_on)}`;
  return words(loop.reason || (loop.stage ?? ""));
}

export function meter(label, used, limit, format, shown = format(used)) {
  const share = Math.min(1, used / limit);
  const bar = h(`div.fill.${share >= 1 ? "bad" : share >= 0.8 ? "warn" : ""}`);
  bar.style.width = `${share * 100}%`;
  return h("div.meter", { role: "meter", "aria-label": label, "aria-valuenow": used, "aria-valuemin": 0, "aria-valuemax": limit },
    h("div.reading", h("b", shown), h("span", ` / ${format(limit)}`)), h("div.track", bar));
}

// budgets gives a name and a meter for each axis that the loop has a limit on.
export function budgets(loop) {
  const known = loop.cost_usd != null;
  const spend = known ? dollars(loop.cost_usd) : loop.charged_usd > 0 ? `≥ ${dollars(loop.charged_usd)}` : "unknown";
  return [
    ["Iterations", loop.iters, loop.max_iters, number],
    ["Spend", loop.charged_usd, loop.max_cost_usd, dollars, spend],
    ["Tokens", loop.tokens, loop.max_tokens, number],
    ["Time", loop.elapsed_ms, loop.max_time_s * 1000, duration],
  ].filter(([, , limit]) => limit > 0).map((axis) => [axis[0], meter(...axis)]);
}

function decisions(loop, request) {
  const work = edits(loop);
  const inPlace = loop.autonomy === "execute";
  const due = loop.waiting_on === "person" || (work && loop.tree !== loop.base_tree && (finished(loop) || loop.status === "stopped"));
  const warning = work && loop.status !== "completed" ? "It has not met its goal. " : "";
  if (!due || loop.decision || loop.proposed) return [];
  return [{
    label: "Reject",
    question: { title: "Reject this?", text: !work ? "The findings stay in the vault, marked as rejected." : inPlace ? "The loop's changes to your files are undone." : "The loop's work and its branch are discarded." },
    tone: "danger", run: () => call("loops/reject", request), done: "Rejected.",
  }, {
    label: "Accept",
    question: { title: "Accept this?", text: warning + (work && !inPlace ? `The loop's changes are applied to your files in ${loop.workspace}.` : "Your agreement is recorded.") },
    tone: warning ? "" : "primary", run: () => call("loops/accept", request), done: "Accepted.",
  }];
}

// The limit to raise, for each reason that has one: its field, its name and its input's step.
const bounds = {
  MAX_ITERS: ["max_iters", "Most iterations", 1],
  MAX_COST: ["max_cost_usd", "Most dollars", "any"],
  MAX_TOKENS: ["max_tokens", "Most tokens", 1],
  MAX_TIME: ["max_time_s", "Most seconds", 1],
};

function resume(loop, request) {
  const [name, label, step] = bounds[loop.reason] ?? [];
  return {
    label: "Resume",
    question: name && {
      title: "Raise the limit", text: "The server grants no more than its configured limits.",
      fields: [{ name, label, step, min: 0, value: loop[name] * 2 }],
    },
    run: (limits) => loops("resume", { ...request, ...limits }), done: "Ready to be driven.",
  };
}

// actions returns the buttons that a loop's state allows.
export function actions(loop) {
  const request = { loop_id: loop.loop_id };
  const decide = decisions(loop, request);
  const open = !finished(loop) && !loop.decision && !loop.proposed && loop.waiting_on !== "person";
  const held = loop.status === "paused" || loop.status === "stopped";
  const drivable = !held && !loop.driven && (loop.kind !== "reality" || loop.worker);
  const controls = [
    !held && { label: "Pause", run: () => loops("pause", request), done: "It pauses after the step in flight." },
    decide.length === 0 && {
      label: "Cancel", tone: "danger", run: () => loops("cancel", request), done: "Cancelled.",
      question: { title: "Cancel this loop?", text: "Its processes are ended, and it cannot be resumed." },
    },
    held && resume(loop, request),
    drivable && { label: "Drive", tone: "primary", run: () => loops("drive", { ...request, background: true }), done: "The server is driving it." },
  ];
  return [...(open ? controls : []), ...decide].filter(Boolean).map((action) => button(loop.loop_id, action));
}
