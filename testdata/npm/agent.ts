// Follows the README's MCP set-up in the current directory as a new user would, and then acts as that user's agent.
// Usage: tsx agent.ts README, with effc on PATH. It prints the figures of docs/mcp.md.
import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { CallToolResultSchema, ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { Tiktoken } from "js-tiktoken/lite";
import cl100k from "js-tiktoken/ranks/cl100k_base";
import o200k from "js-tiktoken/ranks/o200k_base";

type Launch = { command: string; args: string[] };
type Order = { id: number; status: string; cents: number };

const orderCount = 49;
const servers = {
  files: { command: resolve("node_modules/.bin/mcp-server-filesystem"), args: [resolve("data")] },
  demo: { command: resolve("node_modules/.bin/mcp-server-everything"), args: [] },
} satisfies Record<string, Launch>;

/** An agent's end of one server. It counts the bytes that a model would read, and notes what its user is asked. */
class Agent {
  readonly client = new Client({ name: "agent", version: "1" }, { capabilities: { elicitation: {} } });
  readonly questions: string[] = [];
  bytes = 0;

  static async connect(launch: Launch): Promise<Agent> {
    const agent = new Agent();
    agent.client.setRequestHandler(ElicitRequestSchema, (request) => {
      agent.questions.push(request.params.message);
      return { action: "accept", content: { approve: true } };
    });
    const env = process.env as Record<string, string>;
    await agent.client.connect(new StdioClientTransport({ ...launch, env }), { timeout: 300_000 });
    return agent;
  }

  /** What a client puts in front of its model. */
  async tools(): Promise<string> {
    const { tools } = await this.client.listTools();
    return JSON.stringify(tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema })));
  }

  async call(name: string, args: Record<string, unknown>, fails = false): Promise<string> {
    const patient = { onprogress: () => {}, resetTimeoutOnProgress: true };
    const answer = await this.client.callTool({ name, arguments: args }, undefined, patient);
    const result = CallToolResultSchema.parse(answer);
    const text = result.content.map((part) => (part.type === "text" ? part.text : "")).join("");
    assert.equal(result.isError ?? false, fails, text);
    this.bytes += Buffer.byteLength(text);
    return text;
  }
}

function fence(page: string, language: string): string {
  const text = page.split("## With an agent")[1]?.match(new RegExp(`\`\`\`${language}\n([^\`]*)\`\`\``))?.[1];
  assert.ok(text, `the README's set-up has no ${language}`);
  return text;
}

function followSetUp(readme: string): Launch {
  writeFileSync("mcp.json", JSON.stringify({ mcpServers: servers }));
  execSync(fence(readme, "sh"), { stdio: "inherit" });
  const contract = readFileSync("contract.yaml", "utf8");
  writeFileSync("contract.yaml", contract.replace(/^.*files\.move_file:.*\n/m, ""));
  return JSON.parse(fence(readme, "json").replace("/path/to", resolve("."))).mcpServers.effc;
}

function writeOrders(): void {
  mkdirSync("data/orders", { recursive: true });
  for (let id = 0; id < orderCount; id++) {
    const items = Array.from({ length: 8 }, (_, n) => ({ sku: `SKU-${id}-${n}`, name: `Spare part ${n}`, units: n }));
    const order = { id, status: id % 7 === 0 ? "late" : "shipped", cents: 1000 + 37 * id, items };
    writeFileSync(`data/orders/${id}.json`, JSON.stringify(order, null, 2));
  }
}

async function spanTwoServers(effc: Agent): Promise<void> {
  assert.match(await effc.call("describe", { word: "sum" }), /fun `get-sum`/);
  const script = `@import("files")
    @import("demo")
    files.write_file(path = "sum.txt", content = demo.\`get-sum\`(a = 2, b = 40).string)
    files.read_text_file(path = "sum.txt").content`;
  assert.match(await effc.call("check", { script }), /demo.get-sum, files.read_text_file, files.write_file/);
  assert.match(await effc.call("run", { script }), /42/);
  assert.match(readFileSync("data/sum.txt", "utf8"), /42/);
  assert.equal(effc.questions.length, 1);
  assert.match(effc.questions.join(), /files\.write_file .*sum\.txt/);
}

async function beRefused(effc: Agent): Promise<void> {
  const script = `@import("files")\nfiles.move_file(source = "sum.txt", destination = "gone.txt")`;
  assert.match(await effc.call("run", { script }, true), /files\.move_file is not allowed by this contract/);
  assert.ok(existsSync("data/sum.txt") && !existsSync("data/gone.txt"));
  await effc.call("describe", { word: "move_file" }, true);
}

async function keepLargeValues(effc: Agent): Promise<void> {
  assert.equal(await effc.call("run", { script: "9007199254740992 + 1" }), "9007199254740993");
  const text = "x".repeat(5 << 20);
  const echoed = await effc.call("run", { script: "fun main(text: String) = text", input: { text } });
  assert.ok(JSON.parse(echoed) === text);
}

async function countTokens(effc: Agent): Promise<void> {
  const tools = await effc.tools();
  for (const [name, ranks] of Object.entries({ o200k_base: o200k, cl100k_base: cl100k })) {
    const count = new Tiktoken(ranks).encode(tools).length;
    console.log(`the tools take ${count} tokens of ${name}, in ${Buffer.byteLength(tools)} bytes`);
    assert.ok(count < 600);
  }
}

/** Totals the late orders, which takes one listing and one read for each order. */
async function compareBytes(effc: Agent): Promise<void> {
  const [files, demo] = await Promise.all([Agent.connect(servers.files), Agent.connect(servers.demo)]);
  let total = 0;
  for (const line of (await files.call("list_directory", { path: "orders" })).split("\n")) {
    const path = line.replace("[FILE] ", "orders/");
    const order: Order = JSON.parse(await files.call("read_text_file", { path }));
    total += order.status === "late" ? order.cents : 0;
  }
  const listed = Buffer.byteLength((await files.tools()) + (await demo.tools()));
  console.log(`without effc: ${listed} bytes of tools, ${files.bytes} of answers to ${orderCount + 1} calls`);
  await Promise.all([files.client.close(), demo.client.close()]);

  effc.bytes = 0;
  await effc.call("describe", {});
  const described = effc.bytes;
  const script = `@import("files")
    files.list_directory(path = "orders").content.lines()
        .parallelMap { Json.parse(files.read_text_file(path = it.replace("[FILE] ", "orders/")).content) }
        .filter { it["status"].string == "late" }.sumOf { it["cents"].int }`;
  assert.equal(await effc.call("run", { script }), String(total));
  const own = Buffer.byteLength(await effc.tools());
  console.log(`with effc: ${own} bytes of tools, ${described} of describe, ${effc.bytes - described} of run`);
  assert.ok(own + effc.bytes < listed + files.bytes);
}

writeOrders();
const effc = await Agent.connect(followSetUp(readFileSync(process.argv[2] ?? "README.md", "utf8")));
try {
  for (const step of [spanTwoServers, beRefused, keepLargeValues, countTokens, compareBytes]) {
    await step(effc);
  }
} finally {
  await effc.client.close();
}
