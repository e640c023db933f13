// Holds DSH's agent before its first step, and makes the tool calls that arrive
// as lines on standard input. Each is answered with a line: the result's text.
// A line without a name assembles the prompt, as DSH does before each step.
import { createInterface } from "node:readline";

export const inject = ["tools", "systemPrompt"];

export function apply(ctx) {
  let driving = false;
  ctx.on("system-prompt/assemble", async (_, context, next) => {
    if (driving || !context.agent) return next();
    driving = true;
    let calls = 0;
    for await (const line of createInterface({ input: process.stdin })) {
      const call = { ...JSON.parse(line), callId: `call_${++calls}`, agent: context.agent, signal: new AbortController().signal };
      const text = call.name ? (await ctx.tools.execute(call)).content[0].text : (await ctx.systemPrompt.assemble(context)).tools.map((tool) => tool.name);
      console.log(JSON.stringify(text));
    }
    process.exit();
  });
}
