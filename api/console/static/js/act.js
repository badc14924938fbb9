// Buttons that change something: ask first where it cannot be undone, then say how it went.

import { h, problem } from "./dom.js";

const toastMs = { good: 4000, bad: 15000 };

function toast(element, tone) {
  element.addEventListener("click", () => element.remove());
  document.getElementById("toasts").append(element);
  setTimeout(() => element.remove(), toastMs[tone]);
}

// ask shows a question, and resolves to the values of its fields, or to null if it is declined.
function ask(label, tone, { title, text, fields = [] }) {
  const inputs = fields.map(({ label, ...attributes }) => h("label", label, h("input", { type: "number", required: true, ...attributes })));
  const form = h("form", { method: "dialog" }, h("h2", title), h("p", text), inputs);
  const dialog = h("dialog", form);
  form.append(h("div.actions",
    h("button", { type: "button", onclick: () => dialog.close() }, "Not now"),
    h(`button.solid.${tone}`, { value: "yes" }, label)));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => {
    dialog.remove();
    resolve(dialog.returnValue === "yes" ? Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, Number(value)])) : null);
  }));
}

// perform runs an action: {label, tone, question, run, done}.
export async function perform({ label, tone = "", question, run, done }) {
  const values = question ? await ask(label, tone, question) : {};
  if (!values) return;
  try {
    const result = await run(values);
    toast(h("div.notice.good", [done, ...(result?.notes ?? [])].join(" ")), "good");
  } catch (error) {
    toast(problem(error), "bad");
  }
  dispatchEvent(new Event("changed"));
}

export function button(key, action) {
  const onclick = async ({ currentTarget }) => {
    currentTarget.disabled = true;
    await perform(action);
    currentTarget.disabled = false;
  };
  return h(`button.${action.tone ?? ""}`, { type: "button", "data-key": `${action.label} ${key}`, onclick }, action.label);
}
