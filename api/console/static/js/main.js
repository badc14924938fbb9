// The shell: signing in, routing, and keeping the page up to date.
//
// A page is {title, load, view}. load reads its data, and view draws it; both
// run again on each event, unless the page is still. Nothing is drawn again unless its data has changed.

import { perform } from "./act.js";
import { call, events, signIn, signedIn } from "./api.js";
import { empty, problem } from "./dom.js";
import { inboxPage, inboxSize } from "./pages/inbox.js";
import { loopPage } from "./pages/loop.js";
import { loopsPage } from "./pages/loops.js";
import { queryPage } from "./pages/query.js";
import { signInPage } from "./pages/signin.js";
import { topicPage, topicsPage } from "./pages/topics.js";

// Each section has a page, and may have one for a single item.
const sections = new Map([
  ["loops", [loopsPage, loopPage]],
  ["inbox", [inboxPage]],
  ["topics", [topicsPage, topicPage]],
  ["query", [queryPage]],
]);
const missingPage = { title: "Not found", load: () => null, view: () => empty("There is no such page") };

const settleMs = 400; // between two refreshes, however many events come
const pollMs = 5000; // for what makes no event, such as a step in another process
const retryMs = 2000;

const main = document.querySelector("main");
const byId = (id) => document.getElementById(id);
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

let visit; // {page, id, loading, drawn}
let pressed = false;

function navigate() {
  const token = location.hash.match(/^#token=([!-~]+)$/)?.[1];
  if (token) {
    signIn(token);
    history.replaceState(null, "", "#/loops");
  }
  const [, section = "loops", id] = location.hash.split("/");
  const page = signedIn() ? sections.get(section)?.[id ? 1 : 0] ?? missingPage : signInPage;
  visit = { page, id };
  document.title = `${page.title} · gyre`;
  document.body.classList.toggle("signed-out", !signedIn());
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#/${section}` ? "page" : null;
  }
  scrollTo(0, 0);
  draw();
  refresh(true);
}

async function draw() {
  const mine = visit;
  const { page, id } = mine;
  if (mine.loading || (page.still && mine.drawn)) return;
  mine.loading = true;
  let content, drawn;
  try {
    const data = await page.load(id && decodeURIComponent(id));
    drawn = JSON.stringify([data]);
    // Replacing what is being clicked or selected would lose the click or the selection.
    if (drawn === mine.drawn || (mine.drawn && (pressed || !getSelection().isCollapsed))) return;
    content = page.view(data);
  } catch (error) {
    if (mine.drawn) return;
    [content, drawn] = [problem(error), undefined];
  } finally {
    mine.loading = false;
  }
  if (mine !== visit) return;
  const focused = document.activeElement?.dataset.key;
  mine.drawn = drawn;
  main.replaceChildren(content);
  if (focused) main.querySelector(`[data-key="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true });
}

async function drawShell(recount) {
  const status = await call("autonomy/status");
  byId("stopped").hidden = !status.hard_stop;
  byId("stop").disabled = status.hard_stop;
  if (recount) byId("waiting").textContent = inboxSize(await call("inbox")) || "";
}

const wanted = { page: false, recount: false, busy: false };

// refresh brings the page and the shell up to date. Calls that come meanwhile are answered by one more round.
async function refresh(recount) {
  wanted.page = true;
  wanted.recount ||= recount;
  if (wanted.busy) return;
  for (wanted.busy = true; wanted.page && signedIn(); await sleep(settleMs)) {
    const { recount } = wanted;
    wanted.page = wanted.recount = false;
    await Promise.allSettled([draw(), drawShell(recount)]);
  }
  wanted.busy = false;
}

// listen follows the server's events while the tab is shown: a browser has few connections to spare.
async function listen() {
  for (;; await sleep(retryMs)) {
    if (document.hidden || !signedIn()) continue;
    const hidden = new AbortController();
    document.addEventListener("visibilitychange", () => hidden.abort(), { signal: hidden.signal });
    try {
      for await (const type of events(hidden.signal)) {
        showConnection(true);
        refresh(type === "open" || type === "status");
      }
    } catch {
      // The sidebar says so, and the next round connects again.
    }
    hidden.abort();
    showConnection(false);
  }
}

function showConnection(live) {
  byId("connection").textContent = live ? "Live" : "Offline";
  byId("connection").classList.toggle("live", live);
}

byId("stop").addEventListener("click", () => perform({
  label: "Stop everything",
  tone: "danger",
  question: { title: "Stop every loop?", text: "Every worker and check is ended within two seconds. Nothing runs again until you lift the stop with gyre stop --clear." },
  run: () => call("autonomy/stop"),
  done: "Every loop is stopped.",
}));

addEventListener("hashchange", navigate);
addEventListener("signedout", navigate);
addEventListener("changed", () => {
  getSelection().removeAllRanges();
  refresh(true);
});
addEventListener("pointerdown", () => (pressed = true));
for (const type of ["pointerup", "pointercancel", "blur"]) addEventListener(type, () => (pressed = false));
setInterval(() => document.hidden || refresh(false), pollMs);
navigate();
listen();
