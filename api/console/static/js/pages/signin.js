import { card, h } from "../dom.js";

function onsubmit(event) {
  event.preventDefault();
  location.hash = `token=${event.target.elements.token.value.trim().split("#token=").at(-1)}`;
}

export const signInPage = {
  title: "Sign in",
  still: true,
  load: () => null,
  view: () => h("div.signin", card(null,
    h("img", { src: "icon.svg", alt: "", width: 44, height: 44 }),
    h("h1", "Sign in to gyre"),
    h("p.muted", "Open the link that ", h("code", "gyre serve"), " printed, or paste it here. It prints a new one each time that it starts."),
    h("form", { onsubmit },
      h("input", { name: "token", type: "password", required: true, pattern: String.raw`\s*[!-~]+\s*`, autocomplete: "off", placeholder: "Sign-in link or token", "aria-label": "Sign-in link or token" }),
      h("button.primary", "Sign in")))),
};
