import { call, loops } from "../api.js";
import { card, empty, h, heading, table } from "../dom.js";
import { dollars, moment, number } from "../format.js";
import { budgets, loopLink, meter, standing, statusBadge } from "../parts/loop.js";
import { remoteSteps } from "../parts/remote.js";

const pageSize = 50;
let limit = pageSize;

function row(loop) {
  const [[, iterations], [, spend]] = budgets(loop);
  return h("tr",
    h("td.wide", loopLink(loop), h("div.sub", h("span.kind", loop.kind), loop.workspace?.split("/").at(-1), loop.worker && ` · ${loop.worker}`)),
    h("td", statusBadge(loop), h("div.sub", standing(loop))),
    h("td", iterations), h("td", spend), h("td.when", moment(loop.updated)));
}

const tile = (name, value) => h("div.card.tile", h("h2", name), value);

function showMore() {
  limit += pageSize;
  dispatchEvent(new Event("changed"));
}

export const loopsPage = {
  title: "Loops",
  load: () => Promise.all([call("autonomy/status"), loops("list", { all: true, limit })]),
  view([status, list]) {
    const count = (...statuses) => h("b", number(statuses.reduce((sum, name) => sum + (status.counts?.[name] ?? 0), 0)));
    const shown = list.loops.filter((loop) => !loop.proposed);
    return h("div.page",
      heading("Loops", "What is running, what it has cost, and why it stopped."),
      h("div.tiles",
        tile("Running", count("running")),
        tile("Stopped or paused", count("stopped", "paused")),
        tile("Completed", count("completed")),
        tile("Spent today", meter("Spent today", status.spent_today_usd, status.max_daily_cost_usd, dollars))),
      status.remote && remoteSteps(status.remote),
      card(null, shown.length
        ? table(["Objective", "Status", "Iterations", "Spend", "Updated"], shown.map(row))
        : empty("No loops yet", "Start one from a repository with ", h("code", 'gyre loop submit "make CI green" --kind develop --validation-cmd "make test"'))),
      list.next_offset && h("button.more", { type: "button", onclick: showMore }, "Show more"));
  },
};
