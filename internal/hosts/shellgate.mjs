// The shellgate plugin for DSH. `shellgate install dsh` writes this file, and
// `shellgate uninstall dsh` removes it. It carries calls to a resident
// `shellgate serve --plugin`, which makes every decision.

export const name = "shellgate";
export const inject = ["tools", "systemPrompt"];

const { spawn } = process.getBuiltinModule("node:child_process");
const { createInterface } = process.getBuiltinModule("node:readline");

const SHELLS = ["bash", "pwsh"]; // the shell tools that DSH ships
const FULL_ACCESS = "danger-full-access";
const MODES = ["read-only", "workspace-write", FULL_ACCESS]; // narrowest first
const MSYS_DENIALS = ["win32 error 5", "0xc0000022"]; // what a git hook's shell says under a restricted token
const ANSWER_MS = 20_000; // for the calls that an agent's first step waits on
const PERSISTENT_MS = 300_000; // the limit of DSH's own persistent shell
const JOB_CHARACTERS = 64_000; // of a job's output, kept until the model reads it

/** The program cannot be started, as opposed to having failed in a call. */
class Unavailable extends Error {}

/** An MCP client that starts its server on demand, and again after it has died. */
class Server {
  #program;
  #session;
  #lastId = 0;

  constructor(program) {
    this.#program = program;
  }

  async call(tool, args, host, signal) {
    const session = (this.#session ??= this.#start());
    await session.ready;
    const params = { name: tool, arguments: args, _meta: { "shellgate/host": host } };
    const result = await this.#request(session, "tools/call", params, signal);
    return { ...result.structuredContent, text: result.content?.[0]?.text ?? "", isError: result.isError === true };
  }

  stop() {
    this.#session?.child.stdin.end();
  }

  #start() {
    const child = spawn(this.#program, ["serve", "--plugin"], { windowsHide: true });
    const session = { child, pending: new Map(), stderr: "" };
    const end = (cause) => {
      if (this.#session === session) this.#session = undefined;
      session.failure ??= new Error(`shellgate stopped (${cause}); the next call starts it again ${session.stderr}`.trim());
      for (const { reject } of session.pending.values()) reject(session.failure);
    };
    child.on("error", (error) => end(error.message));
    child.on("close", (code, signal) => end(signal ?? `exit code ${code}`));
    child.stdin.on("error", () => child.kill()); // "close" then reports it
    child.stderr.setEncoding("utf8").on("data", (text) => (session.stderr = (session.stderr + text).slice(-1000)));
    createInterface({ input: child.stdout }).on("line", (line) => {
      try {
        const { id, result, error } = JSON.parse(line);
        if (result) session.pending.get(id)?.resolve(result);
        if (error) session.pending.get(id)?.reject(new Error(error.message));
      } catch {
        end("it does not speak MCP");
        child.kill();
      }
    });
    const hello = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "dsh-plugin", version: "1" } };
    session.ready = this.#request(session, "initialize", hello, AbortSignal.timeout(ANSWER_MS)).then(
      () => send(child, { method: "notifications/initialized" }),
      (error) => {
        child.kill();
        throw new Unavailable(`${this.#program} does not start: ${error.message}`);
      },
    );
    return session;
  }

  async #request(session, method, params, signal) {
    signal?.throwIfAborted();
    if (session.failure) throw session.failure;
    const id = ++this.#lastId;
    const answer = Promise.withResolvers();
    const cancel = () => {
      send(session.child, { method: "notifications/cancelled", params: { requestId: id } });
      answer.reject(signal.reason);
    };
    session.pending.set(id, answer);
    signal?.addEventListener("abort", cancel);
    send(session.child, { id, method, params });
    try {
      return await answer.promise;
    } finally {
      session.pending.delete(id);
      signal?.removeEventListener("abort", cancel);
    }
  }
}

function send(child, message) {
  child.stdin.write(JSON.stringify({ jsonrpc: "2.0", ...message }) + "\n");
}

/** What shellgate adds to one agent. */
class Attachment {
  tools = new Set(); // the names that are shellgate's just now
  granted; // the escalation that the user agreed to along with the guard's question
  called = false;
  #ctx;
  #server;
  #agent;
  #setup; // the settings as they were when the agent started
  #undo = [];
  #status;
  #terminal;
  #ended = false;

  constructor(ctx, server, agent) {
    this.#ctx = ctx;
    this.#server = server;
    this.#agent = agent;
    this.#setup = this.#call("agent_setup", {}, {}, AbortSignal.timeout(ANSWER_MS)).then(
      (setup) => (setup.isError ? { skip: setup.text } : setup),
      (error) => ({ skip: error.message }),
    );
  }

  /**
   * Brings the agent's tools in line with what its preset gives it now, and
   * reports whether they changed. After the one await nothing else can run
   * between looking and registering, so no decision is ever out of date.
   */
  async reconcile() {
    const before = [...this.tools].join(); // another caller may get past the await first
    const setup = await this.#setup;
    if (this.#ended) return false;
    let status;
    try {
      this.#detach();
      status = this.#attach(setup);
    } catch (error) {
      this.#detach();
      status = ["skip", `the host's tools stay: ${error.message}`];
    }
    if (status && status.join() !== this.#status) this.#log(...status);
    return before !== [...this.tools].join();
  }

  end() {
    this.#ended = true;
    this.#detach();
  }

  #detach() {
    for (const undo of this.#undo.splice(0).reverse()) undo();
    this.tools.clear();
  }

  /** Returns the line for the log, or nothing while the preset has yet to mount. */
  #attach(setup) {
    if (setup.skip) return ["skip", setup.skip];
    if (!setup.enabled) return ["skip", "shellgate is paused"];
    const { tools, systemPrompt } = this.#agent.ctx;
    const visible = (name) => tools.get(name, this.#agent);
    const inherited = SHELLS.filter(visible);
    if (inherited.length === 0) {
      return tools.schemas(this.#agent).length > 0 ? ["skip", "the preset has no shell tool"] : undefined;
    }
    // DSH's persistent shells take a command and nothing else.
    const persistent = inherited.some((name) => !visible(name).parameters.properties?.description);
    if (persistent && setup.minimal_mode === "leave") return ["skip", "dsh.minimal_mode leaves the persistent shell"];

    const register = (tool) => {
      this.#undo.push(tools.register(tool));
      this.tools.add(tool.name);
    };
    if (!visible("git")) register(this.#gitTool(setup));
    if (setup.dialect === "pwsh") return ["skip", "the dialect is pwsh, which the host's tool serves"];
    if (!setup.shell) return ["skip", setup.reason];
    if (process.platform === "win32" && visible("bash")) return ["skip", "another plugin owns bash"];

    const keepsState = persistent && setup.minimal_mode === "persistent";
    const background = Boolean(visible("job_output"));
    try {
      register(this.#shellTool(setup, { keepsState, background }));
    } catch (error) {
      if (!/already registered/.test(error.message)) throw error;
      return ["skip", `another plugin owns ${setup.dialect}`];
    }
    for (const name of inherited.filter((name) => name !== setup.dialect)) {
      this.#undo.push(tools.restrict({ deny: [name] }));
      this.#undo.push(systemPrompt.section({ name: `tool:${name}`, order: 105, text: "" }));
      if (visible(name)) throw new Error(`another plugin owns ${name}`);
    }
    return ["ok", `${setup.dialect} is ${setup.shell.path} (${setup.shell.source})${keepsState ? ", persistent" : ""}`];
  }

  #log(status, message) {
    this.#status = [status, message].join();
    // Without shellgate there is no log of its own.
    this.#call("agent_log", { status, message }).catch(() => console.error(`shellgate: ${status} ${this.#agent.id}: ${message}`));
  }

  #shellTool(setup, { keepsState, background }) {
    const state = keepsState ? " Exception: a call with only a command and a description runs in one shell that keeps its state." : "";
    const properties = {
      command: { type: "string", description: `The ${setup.dialect} script to run.` },
      ...(background && {
        run_in_background: { type: "boolean", description: "Return a job id at once, for job_output and job_kill. No timeout applies." },
      }),
    };
    return this.#tool(setup.dialect, setup.run_description + state, properties, (args) => args.command, async (args, run, exec) => {
      const request = { command: args.command, shell: setup.dialect, workdir: args.workdir };
      if (args.run_in_background) return this.#startJob(await run("run", { ...request, background: true }), args.command, exec);
      if (keepsState && !args.workdir && !args.sandbox_permissions) return this.#send(setup.dialect, args, run);
      return run("run", { ...request, timeout_ms: args.timeoutMs });
    });
  }

  #gitTool(setup) {
    const properties = { args: { type: "array", items: { type: "string" }, description: "The arguments after `git`." } };
    return this.#tool("git", setup.git_description, properties, (args) => ["git"].concat(args.args).join(" "), (args, run) =>
      run("git", { args: args.args, workdir: args.workdir, timeout_ms: args.timeoutMs }),
    );
  }

  /** Wraps body in the parameters, the approvals and the result that both tools share with DSH's own. */
  #tool(name, description, properties, title, body) {
    const [required] = Object.keys(properties);
    properties = {
      ...properties,
      description: { type: "string", description: "What the call does, in a few words, for the user." },
      timeoutMs: { type: "number", description: "Milliseconds after which the call is ended." },
      workdir: { type: "string", description: "Where it runs; a relative path starts at the workspace, which is the default." },
    };
    if (this.#policy()) {
      description += " A file sandbox may block writes. If it has, retry the same call once with sandbox_permissions and a justification, and the user is asked.";
      properties.sandbox_permissions = { type: "string", enum: MODES.slice(1), description: "The narrowest wider mode that lets a blocked call succeed." };
      properties.justification = { type: "string", description: "Needed with sandbox_permissions: one sentence for the user." };
    }
    return {
      name,
      description,
      parameters: { type: "object", properties, required: [required, "description"] },
      output: { schema: { type: "object" }, render: (_, value) => [{ type: "text", text: value.text }] },
      presentCall: (args) => ({ card: "terminal", title: String(title(args)), description: String(args.description ?? "") }),
      presentResult,
      execute: async (args, exec) => toValue(await body(args, await this.#runner(exec), exec)),
    };
  }

  #policy() {
    return this.#ctx.get("sandboxPolicy")?.resolve({ session: this.#agent.session });
  }

  /** Returns the function that makes one tool call's requests, inside its sandbox and with one question at most. */
  async #runner(exec) {
    const host = { env: this.#ctx.get("shellEnv")?.collect(exec) };
    let policy = this.#policy();
    const { sandbox_permissions: wider, justification } = exec.arguments;
    if (wider) {
      if (!justification?.trim()) throw new Error("sandbox_permissions needs a justification");
      if (!policy || MODES.indexOf(wider) <= MODES.indexOf(policy.mode)) {
        throw new Error(`"${wider}" is not wider than the present sandbox; leave sandbox_permissions out`);
      }
      const { verdict, reason } = await this.judge(exec);
      if (verdict === "deny") throw new Error(reason);
      const question = [escalation(exec), reason].filter(Boolean).join("\n");
      if (!(await this.ask(exec, question))) throw new Error("this session cannot ask the user for wider access");
      policy = { ...policy, mode: wider };
      host.approved = true;
    }
    const confined = policy && policy.mode !== FULL_ACCESS && (await this.#ctx.get("sandbox").confine(["program"], policy));
    if (confined) host.sandbox = { mode: policy.mode, runner: confined.argv.slice(0, -1) };
    const run = async (tool, args) => {
      let result = await this.#call(tool, args, host, exec.signal);
      if (result.outcome === "needs_approval" && (await this.ask(exec, result.reason))) {
        result = await this.#call(tool, args, { ...host, approved: true }, exec.signal);
      }
      if (result.isError) {
        const wayOut = result.approval_id ? `\nask the user to run \`shellgate approve ${result.approval_id}\` in their own terminal, then repeat this exact call` : "";
        throw Object.assign(new Error(result.text + wayOut), { outcome: result.outcome });
      }
      return confined && result.sandbox?.mode !== FULL_ACCESS ? withSandboxHint(result, policy.mode, confined.denialSignatures) : result;
    };
    return Object.assign(run, { sandbox: JSON.stringify(host.sandbox) });
  }

  /** Returns the guard's verdict. With unasked, a question becomes a refusal that `shellgate approve` lifts. */
  async judge(exec, unasked = false) {
    const { args, workdir } = exec.arguments ?? {};
    const git = exec.name === "git" && this.tools.has("git");
    const call = git ? { git: { args, workdir } } : { tool_name: exec.name, tool_input: exec.arguments, unasked };
    const result = await this.#call("guard", call, {}, exec.signal);
    return result.isError ? { verdict: "deny", reason: result.text } : result;
  }

  /** Resolves to true for a yes, and to false if no one can be asked. A no throws. */
  async ask(exec, reason) {
    const approval = this.#ctx.get("approval");
    // Under "never" DSH would answer for the user, and call it the user's refusal.
    if (!approval || approval.effectivePolicy?.(this.#agent.session) === "never") return false;
    const outcome = await approval.request({ agent: this.#agent, toolName: exec.name, callId: exec.callId, reason, signal: exec.signal });
    if (outcome === "allowed-once" || outcome === "unavailable") return outcome === "allowed-once";
    throw new Error(outcome === "rejected" ? "the user rejected this call" : "the question was cancelled");
  }

  /** Hands a job to DSH, whose own tools then read and stop it. */
  #startJob({ job_id }, label, exec) {
    const kill = () => this.#call("job_kill", { job_id }).catch(() => {}); // it ends with the server too
    let unread = "";
    const follow = async () => {
      for (;;) {
        const job = await this.#call("job_output", { job_id, until: "output" });
        if (job.isError) throw new Error(job.text);
        unread += streamText(job.stdout) + (job.stderr.text && `[stderr]\n${streamText(job.stderr)}`);
        if (unread.length > JOB_CHARACTERS) unread = `[earlier output was dropped]\n${unread.slice(-JOB_CHARACTERS)}`;
        if (job.status !== "running") return { status: job.status, detail: job.reason || `exit code: ${job.exit_code}` };
        await new Promise((resolve) => setTimeout(resolve, 50));
      }
    };
    const run = () => ({
      cancel: kill,
      done: follow().catch((error) => ({ status: "failed", detail: error.message })),
      readOutput() {
        const text = unread;
        unread = "";
        return text;
      },
    });
    try {
      exec.signal.throwIfAborted();
      const jobId = this.#ctx.get("jobs").start({ kind: exec.name, label, owner: this.#agent, run });
      return { jobId, text: `started background job ${jobId}` };
    } catch (error) {
      kill();
      throw error;
    }
  }

  /** Runs a command in the agent's persistent shell. A shell is never reused under another sandbox. */
  async #send(shell, args, run) {
    const close = () => {
      const terminal_id = this.#terminal?.id;
      this.#terminal = undefined;
      if (terminal_id) this.#call("terminal_close", { terminal_id }).catch(() => {}); // it ends with the server too
    };
    if (this.#terminal?.sandbox !== run.sandbox) close();
    this.#terminal ??= { id: (await run("terminal_open", { shell })).terminal_id, sandbox: run.sandbox };
    const timeout_ms = args.timeoutMs ?? PERSISTENT_MS;
    const result = await run("terminal_send", { terminal_id: this.#terminal.id, input: args.command, until: "end", timeout_ms }).catch((error) => {
      if (error.outcome === "failed") close(); // it has gone, as after a restart
      throw error;
    });
    if (result.status === "done") return result;
    close();
    const why = result.status === "running" ? `timed out after ${timeout_ms}ms` : "the shell exited";
    return { ...result, text: `${result.output}\n[${why}; the next call gets a new shell]` };
  }

  #call(tool, args, host, signal) {
    const workspace = this.#policy()?.workspaceRoot ?? this.#agent.session.header.cwd;
    return this.#server.call(tool, args, { ...host, agent: this.#agent.id, workspace }, signal).catch((error) => {
      if (error instanceof Unavailable) this.#setup = { skip: error.message }; // the next step has the host's tools
      throw error;
    });
  }
}

/** The question that DSH's own tools put for a call that wants a wider sandbox. */
function escalation({ arguments: args }) {
  return args?.sandbox_permissions && `escalate sandbox to ${args.sandbox_permissions}: ${args.justification}`;
}

function streamText({ text, truncated, spill_path }) {
  return truncated ? `${text}\n[output truncated; full output: ${spill_path ?? "(unavailable)"}]\n` : text;
}

/** A file write that a sandbox blocks cannot be told from a command's own error, so this only suggests. */
function withSandboxHint(result, mode, signatures = []) {
  const stderr = result.stderr?.text.toLowerCase() ?? "";
  if (result.outcome !== "exited" || ![...signatures, ...MSYS_DENIALS].some((signature) => stderr.includes(signature))) return result;
  const hint = `[sandbox: this ran in ${mode} mode; if that is what blocked it, retry once with sandbox_permissions and a justification]`;
  return { ...result, text: result.text.replace(/\n\[exit code: \d+\]$/, (exit) => `\n${hint}${exit}`) };
}

/** Gives a result the fields of DSH's own shell tool, which programs in Code Mode read. */
function toValue(result) {
  if (result.jobId) return { kind: "background", ...result };
  const stream = ({ text = "", truncated = false, spill_path } = {}) => ({ text, truncated, ...(spill_path && { spillPath: spill_path }) });
  return {
    kind: "foreground",
    text: result.text,
    exitCode: result.exit_code ?? null,
    signal: result.signal ?? null,
    timedOut: result.outcome === "timed_out",
    stdout: stream(result.stdout ?? { text: result.output }),
    stderr: stream(result.stderr),
    ...(result.sandbox && { sandbox: { mode: result.sandbox.mode, denied: result.outcome === "sandbox_denied" } }),
  };
}

/** Shows a finished command as a terminal with its exit status, and leaves all else to DSH. */
function presentResult(args, { content, isError }) {
  if (isError || args.run_in_background || content.length !== 1) return undefined;
  const [, output, code, signal] = /^(.*?)(?:\n\[(?:exit code: (\d+)|killed by signal: (\w+))\])?$/s.exec(content[0].text);
  return { card: "terminal", output, ...(signal ? { signal } : { exitCode: Number(code ?? 0) }) };
}

export function apply(ctx, { program }) {
  if (/^(1|true)$/i.test(process.env.SHELLGATE_DISABLED)) return;
  const server = new Server(program);
  const attachments = new Map();
  const attachmentOf = (agent) => {
    if (!attachments.has(agent)) attachments.set(agent, new Attachment(ctx, server, agent));
    return attachments.get(agent);
  };
  ctx.effect(() => () => {
    for (const attachment of attachments.values()) attachment.end();
    server.stop();
  });

  ctx.on("agent/created", async ({ agent }) => void (await attachmentOf(agent).reconcile()));
  ctx.on("agent/disposed", ({ agent }) => {
    attachments.get(agent)?.end();
    if (attachments.delete(agent)) server.call("agent_end", {}, { agent: agent.id }).catch(() => {}); // nothing outlives the server
  });

  // A preset can mount late or be swapped, so look again before each step. The
  // tool list has been collected by now; if that changes it, collect it anew.
  const beforeStep = async (_, context, next) =>
    context.agent && (await attachmentOf(context.agent).reconcile()) ? ctx.systemPrompt.assemble(context) : next();
  ctx.on("system-prompt/assemble", beforeStep, { prepend: true });

  ctx.on("tools/pre-execute", async (exec, next) => {
    if (!exec.agent) return next();
    const attachment = attachmentOf(exec.agent);
    if (!attachment.called) await attachment.reconcile();
    attachment.called = true;
    attachment.granted = undefined;
    if (attachment.tools.has(exec.name)) return next(); // the server judges what it runs
    let decision;
    try {
      decision = await attachment.judge(exec);
    } catch (error) {
      if (error instanceof Unavailable) return next();
      throw error;
    }
    if (decision.verdict === "deny") return { kind: "deny", reason: decision.reason };
    const others = await next();
    if (decision.verdict === "allow" || others.kind === "deny") return others;
    // One question covers the guard's, another plugin's and the sandbox's.
    if (await attachment.ask(exec, [decision.reason, others.reason, escalation(exec)].filter(Boolean).join("\n"))) {
      attachment.granted = { callId: exec.callId, reason: escalation(exec) };
      return { kind: "allow" };
    }
    return { kind: "deny", reason: (await attachment.judge(exec, true)).reason || decision.reason };
  });

  const onQuestion = async ({ agent, callId, reason }, next) => {
    const granted = attachments.get(agent)?.granted;
    return granted?.reason && granted.reason === reason && granted.callId === callId ? "allowed-once" : next();
  };
  ctx.on("approval/request", onQuestion, { prepend: true });
}
