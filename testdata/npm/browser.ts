// Uses `effc play` in headless Chromium, as a person would.
// Usage: tsx browser.ts CHROMIUM, with effc on PATH, in an empty directory. EFFC_TEST_SCREENSHOTS names a directory
// for a picture of each view.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { createInterface } from "node:readline";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { CallToolResultSchema } from "@modelcontextprotocol/sdk/types.js";
import axe from "axe-core";
import { chromium } from "playwright-core";

const markup = `<img src=x onerror=alert(1)><b>bold</b>`;

const hangsUp = createServer((request) => request.socket.destroy())
  .listen(0, "127.0.0.1")
  .unref();
await once(hangsUp, "listening");
const hangsUpAt = `http://127.0.0.1:${(hangsUp.address() as AddressInfo).port}`;

mkdirSync("out");
writeFileSync(
  "contract.yaml",
  `handlers:
  mail:
    fake:
      declare: |
        data class Message(val from: String, val subject: String)
        effect mail {
            /** Lists the unread messages. */
            fun inbox(): List<Message>
            fun send(to: String, body: String): Int
            fun purge()
            fun password(): String
        }
      answers: {inbox: [{from: ana@example.com, subject: "${markup}"}], send: 9007199254740993, password: swordfish}
  fs: {fs: {mounts: {/tmp: {memory: true, write: true}}}}
  http: {http: {hosts: ["${hangsUpAt}"], methods: [POST]}}
auto_import: true
allow:
  mail.inbox: {read_only: true}
  mail.password: {read_only: true, gives: [private]}
  mail.send: {when: args.to.endsWith("@example.com"), ask: true}
  http.post: {}
  fs.read: {}
  fs.write: {}
budget: {fuel: 1000000000000000, wall: 10m}
`,
);
writeFileSync(
  "notes.yaml",
  "handlers: {fs: {fs: {mounts: {/out: {path: out, write: true}}}}}\nauto_import: true\nallow: {fs.write: {ask: true}}\n",
);

const server = spawn("effc", ["play", "--contract", "contract.yaml"], { stdio: ["ignore", "pipe", "inherit"] });
process.on("exit", () => server.kill());
const [address]: string[] = await once(createInterface(server.stdout), "line");
assert(address);

const browser = await chromium.launch({
  executablePath: process.argv[2],
  args: [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
  ],
});
const page = await browser.newPage({ viewport: { width: 1280, height: 820 } });
page.setDefaultTimeout(120_000);

// A violation of the content security policy is an error on the console. Two kinds are expected: a refused request,
// and the colour that Chromium itself tries to keep when text replaces a selection.
const complaints: string[] = [];
page.on("console", (line) => {
  const byChromium = line.text().startsWith("Applying inline style") && !line.location().url.endsWith(".js");
  if (line.type() === "error" && !byChromium && !line.text().includes("status of 4")) complaints.push(line.text());
});
page.on("pageerror", (error) => complaints.push(error.message));
page.on("dialog", (dialog) => complaints.push(dialog.message()) && dialog.dismiss());
page.on(
  "request",
  (request) => new URL(request.url()).origin === new URL(address).origin || complaints.push(request.url()),
);

const editor = page.getByRole("textbox", { name: "Script" });
const button = (name: string) => page.getByRole("button", { name, exact: true });
const goTo = (name: string) => page.getByRole("navigation", { name: "Views" }).getByRole("link", { name }).click();
const sees = (region: string, text: string | RegExp) =>
  page.getByRole("region", { name: region, exact: true }).filter({ hasText: text }).waitFor();
const hasStatus = (status: string) => page.getByLabel("Status").getByText(status, { exact: true }).waitFor();

async function write(script: string) {
  await editor.focus();
  await page.keyboard.press("Control+a");
  await page.keyboard.insertText(script);
}

async function run(script: string) {
  await write(script);
  const started = page.waitForResponse(
    (response) => response.request().method() === "POST" && response.url().endsWith("/runs"),
  );
  await page.keyboard.press("Control+Enter");
  await started;
}

/** Checks the view against WCAG's rules, and that no text has become markup. */
async function inspect(name: string) {
  if (process.env.EFFC_TEST_SCREENSHOTS)
    await page.screenshot({ path: `${process.env.EFFC_TEST_SCREENSHOTS}/${name}.png` });
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate<axe.AxeResults>(
    `axe.run({ runOnly: ["wcag2a", "wcag2aa"], preload: false })`,
  );
  const found = violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${name}: ${id}: ${html}`));
  assert.deepEqual(found, []);
  assert.equal(await page.locator("main img[onerror], main b").count(), 0);
}

async function needsTheToken() {
  await page.goto(new URL("/", address).href);
  await page.getByText("The playground is locked").waitFor();
  await page.goto(address ?? "");
  await sees("May", "console.write");
  assert(!page.url().includes("token"));
}

async function showsErrorsInPlace() {
  await write(`val greeting = "😀é"; println("😀" + greting)\n`);
  await page.locator(".cm-lintRange-error").getByText("greting", { exact: true }).waitFor();
  await inspect("error");
  await button("Fix").click();
  await sees("Editor", "No problems");
  assert.match(await editor.innerText(), /"😀" \+ greeting\)/);

  await write("mail.purge( )");
  await sees("May", /mail.purge\s*not allowed/);
  await page.keyboard.press("Shift+Alt+F");
  await sees("Editor", "mail.purge()");
}

async function completesOpensAndSaves() {
  await write("");
  await page.keyboard.type("/* 😀é */ mail.inb");
  await page.getByRole("option", { name: "inbox" }).click();
  await page.keyboard.type("()[0].");
  await page.getByRole("option", { name: "subject" }).click();
  const saved = page.waitForEvent("download");
  await button("Save").click();
  assert.equal(readFileSync(await (await saved).path(), "utf8"), "/* 😀é */ mail.inbox()[0].subject");

  const buffer = Buffer.from("\uFEFF// café\r\nprintln(missing)\r\n");
  await page.locator("input[type=file]").setInputFiles({ name: "a.effc", mimeType: "text/plain", buffer });
  await page.locator(".cm-lintRange-error").getByText("missing", { exact: true }).waitFor();
  await editor.press("F8");
  assert.equal(await page.evaluate("String(getSelection())"), "missing");

  const latin = { name: "latin.effc", mimeType: "text/plain", buffer: Buffer.from("// thé", "latin1") };
  await page.locator("input[type=file]").setInputFiles(latin);
  await sees("Editor", /café.*latin.effc is not valid UTF-8/);
  const savedAgain = page.waitForEvent("download");
  await button("Save").click();
  assert.equal((await savedAgain).suggestedFilename(), "a.effc");
}

const reply = `fun reply(message: Message): Int =
    mail.send(message.from, "Re: " + message.subject + "\\u202E")

fun main(n: Int): List<Int> {
    val messages = mail.inbox()
    println("Unread: " + messages[0].subject)
    try {
        mail.send("eve@example.net", "Hello")
    } catch (e: Denied) {
        println("Not to Eve")
    }
    return messages.map { reply(it) } + n
}
`;

async function showsEffectsAndGo() {
  await write(reply);
  await sees("May", /mail.inbox.*mail.send.*@example.com/);
  await sees("May not", /mail.purge/);
  await inspect("effects");
  await page.keyboard.press("Escape");
  for (let stop = 0; stop < 2; stop++) await page.keyboard.press("Tab"); // the input, and then the tabs
  await page.keyboard.press("End");
  await sees("Results", "Lists the unread messages");
  await page.keyboard.press("ArrowLeft");
  await sees("Results", "package main");
  await inspect("go");
}

async function approvesItsOwnRun() {
  await run(reply);
  await page.getByRole("alert").getByText("bad input").waitFor();
  await page.getByLabel("Input").fill(`{"n": 9223372036854775807}`);
  await run(reply);
  await hasStatus("waiting");
  assert((await page.locator(".arguments").innerText()).includes(`"Re: ${markup}\\u202e"`));
  await inspect("waiting");
  await button("Approve").press("Enter");
  await hasStatus("ok");
  await sees("Output", `Unread: ${markup}`);
  await sees("Output", /9007199254740993,\s+9223372036854775807/);
  await sees("Timeline", /mail.inbox.*allow.*mail.send.*deny.*mail.send.*ask.*approved by.*write/);
  await sees("Budgets", /calls\s*3/);
  await inspect("run");
  await page.getByLabel("Input").fill("");
}

async function stopsAndWaitsLive() {
  await run(`println("spinning"); while (true) {}`);
  await sees("Output", "spinning");
  await button("Stop").click();
  await hasStatus("cancelled");

  await run(
    `fs.write("/tmp/a", "kept"); try { mail.send("a@example.com", "") } catch (e: Denied) { print(fs.read("/tmp/a")) }`,
  );
  await button("Deny").click();
  await sees("Output", "kept");
}

async function settlesAWrite() {
  await run(`try { http.post("${hangsUpAt}", "order") } catch (e: HostError) { print(e.code) }`);
  await button("It did not").waitFor();
  await inspect("settle");
  await button("It did not").click();
  await sees("Output", "not_done");
}

async function hidesLabelledValues() {
  await run(`repeat(120) { mail.inbox() }; println(mail.password())`);
  await sees("Output", "swordfish");
  await goTo("Runs");
  await page.getByRole("link", { name: "121 calls" }).click();
  await button("Last").click();
  await sees("Timeline", "bytes hidden");
  await button("Replay").click();
  await sees("Replay", "ok");
  assert(!(await page.content()).includes("swordfish"));
  await page.getByLabel("Show values that are labelled private").check();
  await sees("Timeline", "swordfish");
}

/** The run has another contract than the page, and must go on under that. */
async function approvesARunOfTheCommand() {
  writeFileSync("note.effc", `println("before")\nfs.write("/out/note.txt", "approved")\nprintln("after")\n`);
  assert.equal(spawnSync("effc", ["run", "note.effc", "--contract", "notes.yaml"]).status, 7);
  await goTo("Approvals 1");
  await page.getByRole("article").getByText("Script", { exact: true }).click();
  await page.locator(".marked").getByText("/out/note.txt").waitFor();
  await inspect("inbox");
  await button("Approve").click();
  await hasStatus("ok");
  assert.equal(readFileSync("out/note.txt", "utf8"), "approved");
  await button("Replay").click();
  await sees("Replay", /before\s+after/);
  await page.emulateMedia({ colorScheme: "dark" });
  await inspect("runs");
}

async function approvesARunOfAnAgent() {
  const agent = new Client({ name: "agent", version: "1" });
  const env = process.env as Record<string, string>;
  await agent.connect(new StdioClientTransport({ command: "effc", args: ["mcp", "--contract", "notes.yaml"], env }));
  const call = async (given: Record<string, unknown>) =>
    CallToolResultSchema.parse(await agent.callTool({ name: "run", arguments: given }, undefined, { timeout: 300_000 }))
      .structuredContent;
  const waiting = await call({ script: `fs.write("/out/agent.txt", "x"); println("written")` });
  await goTo("Approvals 1");
  await page.getByText("through effc mcp").waitFor();
  await button("Approve").click();
  await hasStatus("ok");
  assert.equal((await call({ resume: waiting?.run_id }))?.output, "written\n");
  await agent.close();

  await page.getByText("Script", { exact: true }).click();
  await button("Copy to the editor").click();
  await page.reload();
  await sees("Editor", "/out/agent.txt");
  await page.setViewportSize({ width: 420, height: 820 });
  await sees("May", "fs.write");
  await inspect("narrow");
}

for (const step of [
  needsTheToken,
  showsErrorsInPlace,
  completesOpensAndSaves,
  showsEffectsAndGo,
  approvesItsOwnRun,
  stopsAndWaitsLive,
  settlesAWrite,
  hidesLabelledValues,
  approvesARunOfTheCommand,
  approvesARunOfAnAgent,
]) {
  console.log(step.name);
  await step();
  assert.deepEqual(complaints, []);
}
await browser.close();
server.kill();
assert.deepEqual(await once(server, "exit"), [0, null]);
