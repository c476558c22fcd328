// A tour of the API. Usage: EFFC_TOKEN=... EFFC_APPROVER_TOKEN=... npx tsx tour.ts URL
import { Client, type Refused } from "./client.js";

const url = process.argv[2] ?? "http://127.0.0.1:8420";
const client = new Client(url, process.env.EFFC_TOKEN ?? "");
const approver = new Client(url, process.env.EFFC_APPROVER_TOKEN ?? "");

console.log(`result: ${(await client.run("fun main(n: Int) = n + 1", { n: 2n ** 53n })).result}`);
console.log("status:", (await client.run(`mail.delete("everything")`)).status);

const { run_id } = await client.submit(
  `for (step in 1..2) println("step $step")\nmail.send("ana@example.com", "Done")`,
);
const { pending } = await client.follow(run_id, (text) => process.stdout.write(text));
for (const call of await approver.pending()) {
  if (call.id !== pending[0]?.id) continue;
  await client.approve(call.id).catch((refusal: Refused) => console.log("its submitter:", refusal.code));
  console.log("approving:", call.operation);
  await approver.approve(call.id);
}
console.log("status:", (await client.wait(run_id)).status);
