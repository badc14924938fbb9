import { card, h, route, table } from "../dom.js";
import { number, plural } from "../format.js";

// No event tells of a worker that comes, goes or takes a step, so a page that shows them asks again.
const recheckMs = 5000;
setInterval(() => !document.hidden && document.querySelector(".remote") && dispatchEvent(new Event("changed")), recheckMs);

const row = (step) => h("tr",
  h("td.wide", h("a", { href: route("loops", step.loop_id) }, step.loop_id)),
  h("td", `${step.step} of iteration ${number(step.iteration)}`),
  h("td", step.worker ? h("code", step.worker) : "waiting for a worker", step.attempt > 1 && h("div.sub", `attempt ${step.attempt}`)));

// remoteSteps shows who is polling, and where each step runs.
export function remoteSteps(remote) {
  return card("Other machines",
    remote.problem ? h("p.remote.notice.bad", remote.problem) : h("p.remote", `${plural(remote.workers.length, "worker")} polling ${remote.address}`),
    remote.steps?.length > 0 && table(["Loop", "Step", "Runs on"], remote.steps.map(row)));
}
