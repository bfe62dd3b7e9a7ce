// Starts the first server of a client's config file with the official client, and calls a skill.

import { readFileSync } from "node:fs";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const [config, name] = process.argv.slice(2);
const client = new Client({ name: "journey", version: "1" });
await client.connect(new StdioClientTransport(Object.values(JSON.parse(readFileSync(config, "utf8")).mcpServers)[0]));
const result = await client.callTool({ name, arguments: { instruction: "Try it" } });
console.log(result.content[0].text);
await client.close();
