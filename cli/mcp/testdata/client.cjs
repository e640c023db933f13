// Drives `shellgate serve` with the TypeScript SDK's client, which checks every message against its schemas.
const assert = require("node:assert/strict");
const { pathToFileURL } = require("node:url");
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");
const { ElicitRequestSchema, ListRootsRequestSchema } = require("@modelcontextprotocol/sdk/types.js");

async function main(shellgate, root) {
  const client = new Client({ name: "test", version: "1" }, { capabilities: { elicitation: {}, roots: {} } });
  const questions = [];
  client.setRequestHandler(ListRootsRequestSchema, () => ({ roots: [{ uri: pathToFileURL(root).href }] }));
  client.setRequestHandler(ElicitRequestSchema, ({ params }) => {
    questions.push(params.message);
    return { action: "accept", content: { approve: true } };
  });
  await client.connect(new StdioClientTransport({ command: shellgate, args: ["serve"], env: process.env }));
  const call = (name, args, options) => client.callTool({ name, arguments: args }, undefined, options);

  const { tools } = await client.listTools();
  assert.equal(tools.length, 8);
  assert.deepEqual(tools.find((tool) => tool.name === "git").inputSchema.properties.args.type, "array");

  const ran = await call("run", { command: "echo '中文 \\\\'; exit 3" });
  assert.deepEqual(ran.content, [{ type: "text", text: "中文 \\\\\n[exit code: 3]" }]);
  assert.equal(ran.structuredContent.exit_code, 3);

  await call("run", { command: "echo ran >>asks" });
  assert.equal(questions.length, 1);

  const onprogress = () => call("run", { command: "echo >progress" });
  const slow = await call("run", { command: "until [ -e progress ]; do sleep 0.02; done" }, { onprogress });
  assert.equal(slow.structuredContent.exit_code, 0);

  const { job_id } = (await call("run", { command: "echo job", background: true })).structuredContent;
  assert.equal((await call("job_output", { job_id, wait: true })).content[0].text, "job\n[status: completed, exit code: 0]");

  const { terminal_id } = (await call("terminal_open", {})).structuredContent;
  await call("terminal_send", { terminal_id, input: "kept=yes" });
  assert.equal((await call("terminal_send", { terminal_id, input: "echo $kept" })).content[0].text, "yes\n");

  // This client writes the id after the parameters, so it is past the limit.
  await assert.rejects(call("run", { command: "x".repeat(33 << 20) }), /larger than 32 MiB/);

  await client.close();
  console.log("ok");
}

main(...process.argv.slice(2)).catch((error) => {
  console.error(error);
  process.exit(1);
});
