// A text area over a coloured copy of its own text.

import { h } from "../dom.js";

const tokens = new RegExp([
  String.raw`(?<iri><[^\s<>"]*>)`,
  String.raw`(?<literal>"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|\b\d+(?:\.\d+)?\b)`,
  String.raw`(?<comment>#.*)`,
  String.raw`(?<variable>[?$]\w+)`,
  String.raw`(?<name>[\w-]*:[\w:-]*)`,
  String.raw`(?<keyword>\b[A-Za-z_]\w*)`,
].join("|"), "g");

function colour(text) {
  const parts = [];
  let at = 0;
  for (const match of text.matchAll(tokens)) {
    const kind = Object.keys(match.groups).find((name) => match.groups[name]);
    parts.push(text.slice(at, match.index), h(`span.${kind}`, match[0]));
    at = match.index + match[0].length;
  }
  return h("span", parts, text.slice(at), "\n");
}

// editor returns the element, and a text property to read and set. Ctrl+Enter or ⌘+Enter calls submit.
export function editor(submit) {
  const copy = h("pre", { "aria-hidden": "true" });
  const paint = () => copy.replaceChildren(colour(input.value));
  const onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) submit();
  };
  const input = h("textarea", { "aria-label": "SPARQL query", spellcheck: "false", autocapitalize: "off", oninput: paint, onkeydown });
  return {
    element: h("div.editor", copy, input),
    get text() {
      return input.value;
    },
    set text(value) {
      input.value = value;
      paint();
    },
  };
}
