import { button } from "../act.js";
import { call } from "../api.js";
import { badge, card, empty, h, heading, route } from "../dom.js";
import { plural, words } from "../format.js";
import { sources } from "../parts/findings.js";
import { describeProofs, proofGraph } from "../parts/proof.js";

const stateBadge = ({ state }) => badge(state, `dot.${{ proposed: "warn", accepted: "good" }[state] ?? ""}`);

function actions(topic) {
  const request = { loop_id: topic.loop_id };
  return topic.state === "proposed" && [{
    label: "Dismiss", tone: "danger", run: () => call("topics/dismiss", request), done: "Dismissed.",
    question: { title: "Dismiss this topic?", text: "It is never proposed again." },
  }, {
    label: "Accept", tone: "primary", run: () => call("topics/accept", request), done: "Accepted. It may now use a worker.",
  }].map((action) => button(topic.loop_id, action));
}

export const topicItem = (topic) => h("article.item",
  h("div", h("a.objective", { href: route("topics", topic.loop_id), "data-key": topic.loop_id }, topic.objective),
    h("p", topic.reason),
    h("div.sub", stateBadge(topic), h("span.kind", words(topic.pattern)), plural(topic.sources?.length ?? 0, "source"))),
  h("div.actions", actions(topic)));

const findMore = () => button("", { label: "Look for topics", run: () => call("research/reason"), done: "The closure has been searched for gaps." });

export const topicsPage = {
  title: "Topics",
  load: () => call("research/topics", { action: "list", all: true }),
  view: ({ topics }) => h("div.page",
    heading("Topics", "Questions that reasoning found in the graph. None spends anything until you accept it.", findMore()),
    card(null, topics?.length
      ? topics.toSorted((a, b) => (b.state === "proposed") - (a.state === "proposed")).map(topicItem)
      : empty("No topics yet", "One appears when, say, three loops hit the same failure, or a conclusion rests on a source that has gone."))),
};

// reasoning indents each line as the server does, two spaces a step.
function reasoning(lines) {
  return h("ul.why", lines.map((line) => {
    const item = h("li", line.trimStart());
    item.style.marginLeft = `${(line.length - line.trimStart().length) * 10}px`;
    return item;
  }));
}

export const topicPage = {
  title: "Topic",
  async load(id) {
    const topic = await call("research/topics", { action: "why", loop_id: id });
    return { topic, proof: topic.proof?.length ? await describeProofs(topic.proof) : null };
  },
  view: ({ topic, proof }) => h("div.page",
    heading(topic.objective, [stateBadge(topic), h("span.kind", words(topic.pattern)), h("a", { href: route("loops", topic.loop_id) }, "its loop")], actions(topic)),
    h("p.notice", topic.reason),
    proof && card("Proof", proofGraph(proof)),
    topic.why && card("In words", reasoning(topic.why)),
    sources(topic.sources)),
};
