// Reads, and rpcs and actions, which are sent at most once.
import { confine } from "../../lib/ir/access/territory.js";
import { fail, IrFault } from "../../lib/ir/errors.js";
import { retrievalPaths, retrieved } from "../../lib/ir/plan/retrieval.js";
import { type CallWork, invokes, type PlannedInvocation, type PlannedRead } from "../../lib/ir/plan/unit.js";
import { redact } from "../../lib/model/annotations/secret.js";
import { nodeAt } from "../../lib/model/data/path.js";
import { isDeviceError } from "../device/failure.js";
import { enforceChecks } from "./checks.js";
import type { Run } from "./run.js";

async function read(run: Run, call: PlannedRead): Promise<void> {
  const { model } = run;
  await enforceChecks(run, "before");
  const reply = await (await run.session()).read(model, call.datastore, retrievalPaths(model, call));
  await run.record({
    state: "done",
    result: retrieved(model, call, call.territory ? confine(model, call.territory, reply) : reply),
  });
}

export async function invoke(run: Run, { kind, path, input }: PlannedInvocation): Promise<void> {
  const { model, unit } = run;
  const unknown = (cause: string): never =>
    fail(
      "outcome_unknown",
      unit.pointer,
      `The ${kind} was sent, but no reply is known, and it is never sent twice. ${cause}`,
      "a look at the device",
    );
  if (run.journal.state === "sending") unknown("The worker was interrupted.");
  const session = await run.persevere(async () => {
    await enforceChecks(run, "before");
    // A pooled session may have died unnoticed, and after sending it would be too late to find out.
    const live = await run.session();
    await live.probe();
    return live;
  });
  run.attempt.signal?.throwIfAborted();
  await run.record({ state: "sending" });
  const output = await session.invoke(model, path, input).catch(async (error: unknown) => {
    if (isDeviceError(error, "lost")) unknown(error.message);
    if (isDeviceError(error, "refused", "busy", "unsupported")) run.note({ state: "undone" });
    throw error;
  });
  const schema = nodeAt(model, path).children.find((child) => child.kind === "output");
  await run.record({ state: "done", tookEffect: true, left: [], result: schema ? redact(schema, output) : {} });
}

export async function call(run: Run<CallWork>): Promise<void> {
  const { call: planned, unreadable } = run.unit;
  if (run.journal.state === "done") return;
  if (unreadable) throw new IrFault(unreadable);
  if (invokes(planned)) return invoke(run, planned);
  run.attempt.signal?.throwIfAborted();
  await run.persevere(() => read(run, planned));
}
