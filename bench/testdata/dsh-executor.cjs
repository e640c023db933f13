// Runs each line of input with DSH's own executor, and prints the nanoseconds that it took.
const { createInterface } = require("node:readline");
const { pathToFileURL } = require("node:url");

const load = (name) => import(pathToFileURL(require.resolve(`@deepseek-ai/${name}`)).href);

async function main() {
  const context = new (await load("cordis")).Context();
  await context.plugin((await load("dsh-subprocess-local")).default);
  await context.plugin((await load("dsh-bash-local")).LocalBashExecutor, {});
  const shell = context.get("shell");
  for await (const command of createInterface({ input: process.stdin })) {
    const start = process.hrtime.bigint();
    const { exitCode } = await shell.run(shell.resolve({ command }));
    const elapsed = process.hrtime.bigint() - start;
    if (exitCode !== 0) throw new Error(`exit code ${exitCode}`);
    console.log(String(elapsed));
  }
  process.exit(0);
}

main();
