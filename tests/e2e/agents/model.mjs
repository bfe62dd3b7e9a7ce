// A scripted model on loopback, which keeps what it is sent.

import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

import { apis } from "./apis.mjs";

// The script is an iterator, such as a generator's. It yields tool calls, and is resumed with each one's result.
// It may also be a function that makes one from the first request.
export async function startModel(script) {
  const requests = [];
  const results = [];

  function nextCall(api, body) {
    // Agents also ask for titles and summaries. Those requests offer no tools, and are no part of the script.
    if (!api.offersTools(body)) return undefined;
    if (requests.length > 0) results.push(api.results(body).at(-1));
    requests.push(body);
    if (typeof script === "function") script = script(body);
    return script.next(results.at(-1)).value;
  }

  const listening = await listen((request, body, response) => {
    const api = apis.find(({ path }) => path.test(request.url.split("?")[0]));
    if (!api || request.method !== "POST") return response.writeHead(404).end();
    const call = nextCall(api, JSON.parse(body));
    response.writeHead(200, { "content-type": "text/event-stream" }).end(api.reply(call, `call_${requests.length}`, "done").join(""));
  });
  return { ...listening, requests, results };
}

// A model for many conversations. `answer` gets a request and the results so far, and gives
// a call, or `{ word }` to end with, or nothing to hang.
export async function startStatelessModel(answer) {
  const requests = [];
  const listening = await listen((request, text, response) => {
    const api = apis.find(({ path }) => path.test(request.url.split("?")[0]));
    if (!api || request.method !== "POST") return response.writeHead(404).end();
    const body = JSON.parse(text);
    const step = api.offersTools(body) ? (requests.push(body), answer(body, api.results(body))) : { word: "done" };
    if (!step) return;
    response.writeHead(200, { "content-type": "text/event-stream" }).end(api.reply(step.name && step, `call_${requests.length}`, step.word).join(""));
  });
  return { ...listening, requests };
}

// A scripted model for OpenAI's chat API without streaming. The script yields `{ said }`, `{ status, headers }`, or `{}` to hang.
export async function startPlainModel(script) {
  const requests = [];
  const listening = await listen((request, body, response) => {
    if (request.url !== "/v1/chat/completions") return response.writeHead(404).end();
    requests.push({ ...JSON.parse(body), authorization: request.headers.authorization });
    const { said, status, headers } = script.next().value;
    if (said) response.end(JSON.stringify({ choices: [{ index: 0, message: { role: "assistant", content: said }, finish_reason: "stop" }] }));
    else if (status) response.writeHead(status, headers).end(JSON.stringify({ error: { message: `refused ${request.headers.authorization}` } }));
  });
  return { ...listening, requests };
}

async function listen(answer) {
  const server = createServer(async (request, response) => answer(request, await text(request), response));
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${server.address().port}`, stop: () => server.close().closeAllConnections() };
}
