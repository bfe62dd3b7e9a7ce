// The model APIs that the agents speak: how to read a request, and how to stream a reply.
// A reply is one tool call, `{ name, input }`, or else `lastWord`, which ends the conversation.

const data = (event) => `data: ${JSON.stringify(event)}\n\n`;
const named = (event) => `event: ${event.type}\n${data(event)}`;

function textOf(content) {
  return typeof content === "string" ? content : (content ?? []).map((part) => part.text ?? "").join("\n");
}

const anthropicMessages = {
  path: /^\/v1\/messages$/,
  offersTools: (body) => body.tools?.length > 0,
  results: (body) =>
    body.messages
      .flatMap((message) => message.content)
      .filter((block) => block.type === "tool_result")
      .map((block) => textOf(block.content)),
  reply(call, id, lastWord) {
    const usage = { input_tokens: 1, output_tokens: 1 };
    const block = call ? { type: "tool_use", id, name: call.name, input: {} } : { type: "text", text: "" };
    const delta = call ? { type: "input_json_delta", partial_json: JSON.stringify(call.input) } : { type: "text_delta", text: lastWord };
    return [
      { type: "message_start", message: { id: `message_${id}`, type: "message", role: "assistant", model: "scripted", content: [], usage } },
      { type: "content_block_start", index: 0, content_block: block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
      { type: "message_stop" },
    ].map(named);
  },
};

const openaiResponses = {
  path: /^\/v1\/responses$/,
  offersTools: (body) => body.tools?.length > 0 || body.input.some((item) => item.type === "additional_tools"),
  results: (body) => body.input.filter((item) => item.type === "custom_tool_call_output").map((item) => textOf(item.output)),
  reply(call, id, lastWord) {
    const item = call
      ? { type: "custom_tool_call", call_id: id, ...call }
      : { type: "message", role: "assistant", content: [{ type: "output_text", text: lastWord }] };
    return [
      { type: "response.created", response: { id } },
      { type: "response.output_item.done", item },
      { type: "response.completed", response: { id, usage: { input_tokens: 1, output_tokens: 1, total_tokens: 2 } } },
    ].map(named);
  },
};

const openaiChat = {
  path: /^\/v1\/chat\/completions$/,
  offersTools: (body) => body.tools?.length > 0,
  results: (body) => body.messages.filter((message) => message.role === "tool").map((message) => textOf(message.content)),
  reply(call, id, lastWord) {
    const chunk = (choice, rest) => data({ id, object: "chat.completion.chunk", model: "scripted", choices: [{ index: 0, ...choice }], ...rest });
    const said = call
      ? { tool_calls: [{ index: 0, id, type: "function", function: { name: call.name, arguments: JSON.stringify(call.input) } }] }
      : { content: lastWord };
    return [
      chunk({ delta: { role: "assistant", ...said } }),
      chunk({ delta: {}, finish_reason: call ? "tool_calls" : "stop" }, { usage: { prompt_tokens: 1, completion_tokens: 1, total_tokens: 2 } }),
      "data: [DONE]\n\n",
    ];
  },
};

const googleContent = {
  path: /:streamGenerateContent$/,
  offersTools: (body) => body.tools?.length > 0,
  results: (body) =>
    body.contents
      .flatMap((content) => content.parts)
      .filter((part) => part.functionResponse)
      .map((part) => Object.values(part.functionResponse.response).join("\n")),
  reply(call, _id, lastWord) {
    const part = call ? { functionCall: { name: call.name, args: call.input } } : { text: lastWord };
    const usageMetadata = { promptTokenCount: 1, candidatesTokenCount: 1, totalTokenCount: 2 };
    return [data({ candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }], usageMetadata })];
  },
};

export const apis = [anthropicMessages, openaiResponses, openaiChat, googleContent];
