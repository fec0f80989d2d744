// Many independent changes at once, and what they do to the worker's memory.
import { randomUUID } from "node:crypto";
import { fileURLToPath } from "node:url";
import { Client, Connection } from "@temporalio/client";
import { DefaultLogger, NativeConnection, Runtime, Worker } from "@temporalio/worker";
import { atLeast, median, memoryOf, row, timed } from "./measure.js";
import { describeEth0, type Stand } from "./stand.js";

const AT_ONCE = 32;

/** Jobs a second. */
async function rate(rounds: number, job: (lane: number) => Promise<unknown>): Promise<number> {
  const lane = async (_: unknown, index: number): Promise<void> => {
    for (let round = 0; round < rounds; round++) await job(index);
  };
  return (rounds * AT_ONCE * 1000) / (await timed(() => Promise.all(Array.from({ length: AT_ONCE }, lane))));
}

async function emptyRate(address: string): Promise<number> {
  Runtime.install({ logger: new DefaultLogger("ERROR") });
  const [connection, native] = await Promise.all([
    Connection.connect({ address }),
    NativeConnection.connect({ address }),
  ]);
  const workflowsPath = fileURLToPath(new URL("empty-workflow.js", import.meta.url));
  const worker = await Worker.create({
    connection: native,
    taskQueue: "empty",
    workflowsPath,
    activities: { nothing: async () => {} },
  });
  const { workflow } = new Client({ connection });
  const job = (): Promise<unknown> => workflow.execute("empty", { taskQueue: "empty", workflowId: randomUUID() });
  const perSecond = await worker.runUntil(() => rate(5, job).then(() => rate(15, job)));
  await Promise.all([connection.close(), native.close()]);
  return perSecond;
}

async function prepare(stand: Stand, settings?: object): Promise<(lane: number) => Promise<unknown>> {
  const lab = await stand.startLab({ count: AT_ONCE });
  stand.configure(lab.inventory, settings);
  await stand.naim("device", "sync");
  return (lane) => {
    for (const device of Object.values(lab.devices)) device.log.length = 0;
    return stand.execute(describeEth0(`r${lane + 1}`));
  };
}

export async function throughput(stand: Stand): Promise<void> {
  const job = await prepare(stand);
  const ours = await rate(5, job).then(() => rate(15, job));
  const floor = await emptyRate((await stand.engine()).temporal.address);
  row(
    "one-device changes, 32 at once",
    `${ours.toFixed(0)} a second`,
    `empty workflow: ${floor.toFixed(0)}`,
    atLeast(ours / floor, 0.7),
  );
}

export async function memory(stand: Stand): Promise<void> {
  // The default limits are there to stop just such a loop.
  const job = await prepare(stand, { access: { writes_per_minute: { principal: 1e6, device: 1e6 } } });
  const { pid } = (await stand.engine()).worker;
  const sizes = [];
  for (let part = 0; part < 20; part++) sizes.push(await rate(16, job).then(() => memoryOf(pid)));
  // Single readings swing with the collector.
  const [first, last] = [median(sizes.slice(0, 10)), median(sizes.slice(10))];
  row("the worker's memory in the second 5,000 of 10,000 transactions", `${last} MiB`, `the first: ${first} MiB`, {
    text: "goal flat",
    met: last < first * 1.1,
  });
}
