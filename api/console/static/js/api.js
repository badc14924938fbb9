// The server's REST routes. The token stays in this tab's session storage.

const tokenKey = "gyre-token";

export const signedIn = () => sessionStorage.getItem(tokenKey) !== null;
export const signIn = (token) => sessionStorage.setItem(tokenKey, token);

// Failure is the server's account of an error: its code, cause and fix.
export class Failure extends Error {
  constructor({ message, code, fix, excerpt }) {
    super(message);
    Object.assign(this, { code, fix, excerpt });
  }
}

async function send(path, options) {
  let response;
  try {
    const headers = { Authorization: `Bearer ${sessionStorage.getItem(tokenKey)}`, "Content-Type": "application/json" };
    response = await fetch(`api/${path}`, { ...options, headers });
  } catch (error) {
    throw error.name === "AbortError" ? error : new Failure({ message: "The server does not answer.", fix: "Check that gyre serve is running." });
  }
  if (response.status === 401) {
    sessionStorage.removeItem(tokenKey);
    dispatchEvent(new Event("signedout"));
  }
  if (response.ok) return response;
  const body = await response.json().catch(() => ({}));
  throw new Failure(body.error ?? { message: `The server answered ${response.status} ${response.statusText}.` });
}

export async function call(path, request = {}, signal) {
  return (await send(path, { method: "POST", body: JSON.stringify(request), signal })).json();
}

export const loops = (action, request) => call("graph/loops", { action, ...request });

// events yields the type of each server-sent event, after "open". EventSource cannot send a token.
export async function* events(signal) {
  const reader = (await send("events", { signal })).body.pipeThrough(new TextDecoderStream()).getReader();
  yield "open";
  for (let rest = "", chunk; !(chunk = await reader.read()).done; ) {
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop();
    yield* lines.filter((line) => line.startsWith("event: ")).map((line) => line.slice("event: ".length));
  }
}
