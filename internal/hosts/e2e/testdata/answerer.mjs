// Stands in for the person at DSH's approval prompt: it records each question in
// ~/questions, and gives the answer that ~/answer holds.
import { appendFileSync, existsSync, readFileSync } from "node:fs";

export function apply(ctx) {
  const answer = `${process.env.HOME}/answer`;
  ctx.on("approval/request", async ({ reason }, next) => {
    appendFileSync(`${process.env.HOME}/questions`, JSON.stringify(reason) + "\n");
    return existsSync(answer) ? readFileSync(answer, "utf8") : next();
  });
}
