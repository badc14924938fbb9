import { call } from "../api.js";
import { card, empty, fold, h, heading } from "../dom.js";
import { dollars, moment, plural } from "../format.js";
import { diff } from "../parts/diff.js";
import { actions, edits, loopLink, statusBadge } from "../parts/loop.js";
import { topicItem } from "./topics.js";

export const inboxSize = (inbox) => inbox.decisions.length + inbox.stopped.length + (inbox.topics?.length ?? 0);

function loopItem(loop) {
  const work = edits(loop) && loop.tree !== loop.base_tree;
  return h("article.item",
    h("div", loopLink(loop),
      loop.detail && h("p", loop.detail),
      h("div.sub", statusBadge(loop), h("span.kind", loop.kind), `${plural(loop.iters, "iteration")} · cost ${dollars(loop.cost_usd)} · `, moment(loop.updated))),
    h("div.actions", actions(loop)),
    work && h("div.review", fold(`review ${loop.loop_id}`, "Review the changes", () => diff({ loop_id: loop.loop_id }, loop.tree))));
}

const group = (title, items, draw) => items?.length > 0 && card([title, h("span.count", items.length)], items.map(draw));

export const inboxPage = {
  title: "Inbox",
  load: () => call("inbox"),
  view: (inbox) => h("div.page",
    heading("Inbox", "What waits for a person. No agent can decide these."),
    group("To accept or reject", inbox.decisions, loopItem),
    group("Stopped", inbox.stopped, loopItem),
    group("Proposed topics", inbox.topics, topicItem),
    inboxSize(inbox) === 0 && card(null, empty("Nothing waits for you", "Finished work, stopped loops and new topics appear here."))),
};
