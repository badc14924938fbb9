import { h, svg } from "../dom.js";

const frame = { height: 140, left: 46, right: 14, top: 12, bottom: 24 };
const mostTicks = 8;

// plot draws values by iteration. points are [iteration, value]; marks are [value, name], drawn as lines across.
export function plot({ title, points, last, top, format, width, marks = [] }) {
  const box = { ...frame, width };
  const first = Math.min(1, points[0][0]);
  const bottom = Math.min(0, ...points.map(([, value]) => value));
  const x = (n) => box.left + (box.width - box.left - box.right) * (last > first ? (n - first) / (last - first) : 0.5);
  const y = (value) => box.top + (box.height - box.top - box.bottom) * (1 - (value - bottom) / (top - bottom || 1));
  const across = (selector, value) => svg(selector, { x1: box.left, x2: box.width - box.right, y1: y(value), y2: y(value) });
  const line = points.map(([n, value]) => `${x(n)},${y(value)}`).join(" ");
  const stride = Math.ceil((last - first + 1) / mostTicks);
  const ticks = Array.from({ length: Math.floor((last - first) / stride) + 1 }, (_, i) => first + i * stride);
  const latest = points.at(-1);

  return h("figure.card.plot",
    h("figcaption", h("h2", title), h("b", format(latest[1]))),
    svg("svg", { viewBox: `0 0 ${box.width} ${box.height}`, role: "img", "aria-label": `${title} by iteration: ${points.map(([, value]) => format(value)).join(", ")}` },
      [bottom, (bottom + top) / 2, top].map((value) => [
        across("line.grid", value),
        svg("text", { x: box.left - 8, y: y(value) + 3.5, "text-anchor": "end" }, format(value)),
      ]),
      ticks.map((n) => svg("text", { x: x(n), y: box.height - 6, "text-anchor": "middle" }, n)),
      svg("polygon.area", { points: `${x(points[0][0])},${y(bottom)} ${line} ${x(latest[0])},${y(bottom)}` }),
      marks.map(([value, name]) => [across("line.mark", value), svg("text.mark", { x: box.left + 4, y: y(value) + 12 }, name)]),
      svg("polyline.line", { points: line }),
      points.map(([n, value]) => svg("circle", { cx: x(n), cy: y(value), r: last > 40 ? 1.5 : 3.5 }, svg("title", `Iteration ${n}: ${format(value)}`)))));
}
