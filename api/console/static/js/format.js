import { h } from "./dom.js";

// dollars never shows an unknown cost as zero, nor a fraction of a cent as nothing.
export const dollars = (amount) =>
  amount == null
    ? "unknown"
    : amount.toLocaleString("en-US", { style: "currency", currency: "USD", maximumFractionDigits: amount > 0 && amount < 0.01 ? 6 : 2 });

export const number = (n) => n.toLocaleString("en-US");

export const plural = (n, one, many = `${one}s`) => `${number(n)} ${n === 1 ? one : many}`;

// words turns a name such as gate-refused or MAX_COST into "gate refused" or "max cost".
export const words = (name) => name.toLowerCase().replace(/[-_]/g, " ");

export function duration(ms) {
  const seconds = Math.round(ms / 1000);
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (seconds < 60) return `${seconds} s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
  return `${Math.floor(seconds / 3600)} h ${Math.floor(seconds / 60) % 60} min`;
}

export function moment(time) {
  const date = new Date(time);
  const today = date.toDateString() === new Date().toDateString();
  const text = date.toLocaleString([], { ...(today ? {} : { month: "short", day: "numeric" }), hour: "numeric", minute: "2-digit" });
  return h("time", { datetime: time, title: date.toLocaleString() }, text);
}

export const shorten = (text, length) => (text.length > length ? [...text].slice(0, length - 1).join("") + "…" : text);
