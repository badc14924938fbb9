// Works gyre with the official MCP TypeScript client.
//
//   node client.js GENERATION [URL]
//
// GENERATION is "handshake" for the protocol versions that begin with initialize, or
// "stateless" for the newest. Without a URL it starts "gyre mcp" on standard input and output.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

const [generation, url] = process.argv.slice(2);
const stateless = generation === "stateless";
const modules = stateless
  ? ["client", "client/stdio"]
  : ["sdk/client/index.js", "sdk/client/stdio.js", "sdk/client/streamableHttp.js"];
const sdk = Object.assign({}, ...(await Promise.all(modules.map((name) => import(`@modelcontextprotocol/${name}`)))));

const client = new sdk.Client({ name: "gyre-test", version: "1" }, stateless ? { versionNegotiation: { mode: { pin: "2026-07-28" } } } : {});
await client.connect(url
  ? new sdk.StreamableHTTPClientTransport(new URL(url), { requestInit: { headers: { Authorization: `Bearer ${process.env.GYRE_TOKEN}` } } })
  : new sdk.StdioClientTransport({ command: "gyre", args: ["mcp"], env: process.env }));

const request = (name, args, options) => stateless
  ? client.callTool({ name, arguments: args }, options)
  : client.callTool({ name, arguments: args }, undefined, options);

async function call(name, args, options) {
  const result = await request(name, args, options);
  assert.ok(!result.isError, result.content[0].text);
  assert.deepEqual(JSON.parse(result.content[0].text), result.structuredContent);
  return result.structuredContent;
}

async function until(holds) {
  for (const deadline = Date.now() + 60_000; !(await holds()); await sleep(50)) {
    assert.ok(Date.now() < deadline, `waited in vain for ${holds}`);
  }
}

const submit = async (objective, more) => (await call("graph_loops", {
  action: "submit", kind: "develop", objective, workspace: "project", validation_cmd: "grep -q 2 count", ...more,
})).loop_id;
const show = (loop_id) => call("graph_loops", { action: "show", loop_id });

// Listing makes the client check every later result against its tool's output schema.
const tools = Object.fromEntries((await client.listTools()).tools.map((tool) => [tool.name, tool]));
assert.equal(tools.graph_query.annotations.readOnlyHint, true);
assert.equal(tools.graph_loops.annotations.destructiveHint, true);
assert.equal(tools.graph_loops.annotations.openWorldHint, true);

// Submit, drive with progress, and query the iterations a page at a time.
const loop_id = await submit("count to two");
const progress = [];
const driven = await call("graph_loops", { action: "drive", loop_id }, { onprogress: (p) => progress.push(p.message) });
assert.deepEqual([driven.done, driven.reason, driven.iters, driven.cost_usd], [true, "GOAL_MET", 2, 0.5]);
assert.ok(progress.some((message) => message.includes("iteration done")), progress.join("\n"));
const query = `SELECT ?n { ${loop_id} gyre:hasIteration/gyre:number ?n } ORDER BY ?n`;
const first = await call("graph_query", { query, limit: 1 });
const second = await call("graph_query", { query, limit: 1, cursor: first.next_cursor });
assert.deepEqual([...first.results.bindings, ...second.results.bindings].map((row) => row.n.value), ["1", "2"]);
assert.equal(second.next_cursor, undefined);

// A drive in the background outlives its request.
const detached = await submit("count again");
await call("graph_loops", { action: "drive", loop_id: detached, background: true });
await until(async () => (await show(detached)).done);

// Cancelling a request ends its worker.
const napping = await submit("nap", { worker: "sleeper" });
const abort = new AbortController();
const drive = assert.rejects(request("graph_loops", { action: "drive", loop_id: napping }, { signal: abort.signal }));
await until(() => existsSync("pid"));
abort.abort();
await drive;
await until(async () => !(await show(napping)).driven);
assert.throws(() => process.kill(Number(readFileSync("pid", "utf8")), 0));

// No tool decides, and bad input is a result with a code.
const refused = await request("graph_loops", { action: "accept", loop_id });
assert.deepEqual([refused.isError, refused.structuredContent.error.code], [true, "unknown_action"]);

// The resources are there, and their queries run.
assert.match((await client.readResource({ uri: "gyre://ontology" })).contents[0].text, /gyre:hasIteration/);
const examples = [...(await client.readResource({ uri: "gyre://queries" })).contents[0].text.matchAll(/```sparql\n([^`]+)```/g)];
const answers = await Promise.all(examples.map(([, text]) => call("graph_query", { query: text })));
assert.ok(answers.filter((answer) => answer.results.bindings.length > 0).length >= 4);

await client.close();
console.log("passed");
