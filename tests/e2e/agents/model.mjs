// A scripted model on loopback, which keeps what it is sent.

import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

import { apis } from "./apis.mjs";

// The script is an iterator, such as a generator's. It yields tool calls, and is resumed with each one's result.
export async function startModel(script) {
  const requests = [];
  const results = [];

  function nextCall(api, body) {
    // Agents also ask for titles and summaries. Those requests offer no tools, and are no part of the script.
    if (!api.offersTools(body)) return undefined;
    if (requests.length > 0) results.push(api.results(body).at(-1));
    requests.push(body);
    return script.next(results.at(-1)).value;
  }

  const server = createServer(async (request, response) => {
    const body = await text(request);
    const api = apis.find(({ path }) => path.test(request.url.split("?")[0]));
    if (!api || request.method !== "POST") return response.writeHead(404).end();
    const call = nextCall(api, JSON.parse(body));
    response.writeHead(200, { "content-type": "text/event-stream" }).end(api.reply(call, `call_${requests.length}`).join(""));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    results,
    stop: () => server.close().closeAllConnections(),
  };
}
