// examples/model_agent.rs, as `cargo test` built it, against the scripted model.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { test } from "node:test";

import { startPlainModel } from "./agents/model.mjs";
import { root } from "./setup.mjs";

const key = randomBytes(12).toString("hex");

async function withModel(t, answers) {
  const model = await startPlainModel(answers.values());
  t.after(model.stop);
  const call = (tool, text, { skill = "unit-testing", timeout = "60" } = {}) => {
    const env = { MODEL_URL: `${model.url}/v1`, MODEL_NAME: "scripted", MODEL_KEY: key, MODEL_TIMEOUT: timeout };
    const args = ["call", tool, JSON.stringify({ skill, text })];
    return new Promise((done) => {
      execFile(join(root, "target/debug/examples/model_agent"), args, { env }, (error, out, err) => done(`${error?.code ?? 0} ${out}${err}`));
    });
  };
  return { model, call };
}

test("each tool sends the skill as the system prompt, and the text as the user's message", async (t) => {
  const tools = { chat: "Answer", analyse: "Analyse", complete: "Continue", summarise: "Summarise" };
  const { model, call } = await withModel(t, Object.keys(tools).map((tool) => ({ said: `said to ${tool}` })));
  for (const [tool, order] of Object.entries(tools)) {
    assert.match(await call(tool, "MY TEXT"), new RegExp(`^0 said to ${tool}`));
    const { messages: [system, user], model: name, authorization } = model.requests.at(-1);
    assert.match(system.content, new RegExp(`^# Executing.*Unit Testing[^]*\\n${order} the user's`));
    assert.deepEqual([system.role, user, name, authorization], ["system", { role: "user", content: "MY TEXT" }, "scripted", `Bearer ${key}`]);
  }
});

test("the command that fetches a skill's scripts is not sent", async (t) => {
  const { model, call } = await withModel(t, [{ said: "done" }]);
  assert.match(await call("chat", "Hello", { skill: "rag-systems" }), /^0 done/);
  assert.doesNotMatch(model.requests[0].messages[0].content, /## Scripts|model_agent/);
});

test("a secret or an unknown skill is refused before anything is sent", async (t) => {
  const { model, call } = await withModel(t, []);
  const secret = ["ghp", randomBytes(64).toString("base64").replace(/\W/g, "").slice(0, 36)].join("_");
  const refusal = await call("summarise", `Deploy with ${secret} tonight`);
  assert.match(refusal, /^1 .*secret/);
  assert.ok(!refusal.includes(secret));
  assert.match(await call("chat", "Hello", { skill: "unit-tesing" }), /^1 .*did you mean `unit-testing`/);
  assert.deepEqual(model.requests, []);
});

test("an error, a rate limit, a time-out and a dead service each name their cause", async (t) => {
  const { model, call } = await withModel(t, [{ status: 500 }, { status: 429, headers: { "retry-after": "7" } }, { status: 200 }, {}]);
  const failed = await call("chat", "Hello");
  assert.match(failed, /^1 .*status 500/);
  assert.ok(!failed.includes(key));
  assert.match(await call("chat", "Hello"), /^1 .*try again in 7 seconds/);
  assert.match(await call("chat", "Hello"), /^1 .*not a chat completion/);
  assert.match(await call("chat", "Hello", { timeout: "1" }), /^1 .*did not answer in time/);
  model.stop();
  assert.match(await call("chat", "Hello"), /^1 .*cannot reach the model/);
});
