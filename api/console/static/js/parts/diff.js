import { loops } from "../api.js";
import { fold, h, later } from "../dom.js";
import { number } from "../format.js";

const mostLines = 2000; // of one file
const openLines = 150; // a longer file starts folded

// parse splits a git patch into files, each with its lines and their numbers before and after.
function parse(patch) {
  const files = [];
  let file, before, after;
  for (const text of patch.split("\n")) {
    const hunk = text.match(/^@@ -(\d+)(?:,\d+)? \+(\d+)/);
    if (text.startsWith("diff --git ")) {
      // The path is there twice, as a/PATH b/PATH.
      const paths = text.slice("diff --git ".length);
      files.push((file = { path: paths.slice((paths.length + 1) / 2).replace("b/", ""), lines: [], added: 0, removed: 0 }));
    } else if (hunk) {
      [before, after] = [Number(hunk[1]), Number(hunk[2])];
      file.lines.push({ kind: "hunk", text });
    } else if (!file?.lines.length) {
      if (/^(GIT binary|Binary files)/.test(text)) file.binary = true;
    } else if (text[0] === "+") {
      file.added++;
      file.lines.push({ kind: "added", text, after: after++ });
    } else if (text[0] === "-") {
      file.removed++;
      file.lines.push({ kind: "removed", text, before: before++ });
    } else if (text[0] === " ") {
      file.lines.push({ kind: "", text, before: before++, after: after++ });
    }
  }
  return files;
}

function lines(file) {
  if (!file.lines.length) return h("p.muted.padded", file.binary ? "A binary file." : "No line changed.");
  const rest = file.lines.length - mostLines;
  return h("div.scroll",
    h("table", file.lines.slice(0, mostLines).map((line) => h(`tr.${line.kind}`, h("td.number", line.before), h("td.number", line.after), h("td", line.text)))),
    rest > 0 && h("p.muted.padded", `${number(rest)} more lines; gyre loop diff prints them all.`));
}

function draw(key, files) {
  if (!files.length) return h("p.muted", "No file changed.");
  return h("div.diff", files.map((file, i) => fold(`${key} ${file.path}`,
    [h("code", file.path), h("span.tally", h("ins", `+${file.added}`), h("del", `−${file.removed}`))],
    () => lines(file), file.lines.length <= openLines && i < 10)));
}

// Patches are named by their content, so each is fetched once and then drawn without a wait.
const fetched = new Map();

// diff shows a loop's work, or one iteration's. version changes whenever the patch does.
export function diff(request, version) {
  const key = JSON.stringify([request, version]);
  if (fetched.has(key)) return draw(key, fetched.get(key));
  return later(loops("diff", request).then(({ patch }) => draw(key, fetched.set(key, parse(patch)).get(key))));
}
