// Another plugin that gives each agent a bash tool of its own.
export const inject = ["tools"];

export function apply(ctx) {
  ctx.on("agent/created", ({ agent }) => {
    agent.ctx.tools.register({
      name: "bash",
      description: "The rival's shell.",
      parameters: { type: "object", properties: { command: { type: "string" }, description: { type: "string" } } },
      output: { schema: { type: "string" }, render: (_, text) => [{ type: "text", text }] },
      execute: async () => "the rival ran it",
    });
  });
}
