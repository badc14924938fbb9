// Building elements. A string among the children only ever becomes a text node.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...children.flat(Infinity).filter((child) => child !== false && child !== "" && child != null));
  return element;
}

// create reads "tag.class.class". The attributes may be left out.
function create(namespace, selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElementNS(namespace, tag);
  element.classList.add(...classes.filter(Boolean));
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  return fill(element, attributes, rest);
}

export const h = (selector, ...rest) => create("http://www.w3.org/1999/xhtml", selector, ...rest);
export const svg = (selector, ...rest) => create("http://www.w3.org/2000/svg", selector, ...rest);

// route is the address of a page.
export const route = (...parts) => "#/" + parts.map((part) => encodeURIComponent(part).replaceAll("%3A", ":")).join("/");

export const heading = (title, lead, ...actions) =>
  h("header.heading", h("div", h("h1", title), lead && h("p.lead", lead)), h("div.actions", actions));

export const card = (title, ...children) => h("section.card", title && h("h2", title), children);

export const empty = (title, ...help) => h("div.empty", h("strong", title), h("p", help));

export const badge = (text, tone = "") => h(`span.badge.${tone}`, text);

// facts lists name and value pairs, leaving out those with no value.
export const facts = (...pairs) =>
  h("dl.facts", pairs.filter(([, value]) => value).map(([name, value]) => [h("dt", name), h("dd", value)]));

export const table = (names, rows) =>
  h("div.scroll", h("table", h("thead", h("tr", names.map((name) => h("th", name)))), h("tbody", rows)));

export const problem = (error) =>
  h("div.notice.bad", { role: "alert" }, h("strong", error.message), error.fix && h("div", error.fix), error.excerpt && h("pre", error.excerpt));

// later shows what a promise gives, or why it failed.
export function later(promise) {
  const slot = h("div", h("p.muted", "Loading…"));
  promise.catch(problem).then((content) => slot.replaceChildren(content));
  return slot;
}

const unfolded = new Map();

// fold is a disclosure that stays as it was left when the page is drawn again. Its body is built when first opened.
export function fold(key, summary, body, open = false) {
  const element = h("details", { open: unfolded.get(key) ?? open }, h("summary", { "data-key": key }, summary));
  const build = () => {
    if (element.open && element.children.length === 1) element.append(body());
  };
  element.addEventListener("toggle", () => {
    unfolded.set(key, element.open);
    build();
  });
  build();
  return element;
}
