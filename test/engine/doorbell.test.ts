import { once } from "node:events";
import { type AddressInfo, connect, createServer } from "node:net";
import { expect, test } from "vitest";
import { ring } from "../../lib/engine/doorbell.js";
import { ensureEngine } from "../../lib/engine/engine.js";
import { describeEth0, useRig } from "../support/rig.js";
import { historiesOf, withTemporal } from "../support/temporal.js";

const rig = useRig();

test("a change is started by the worker, which gets its first task at once", async () => {
  await rig.freshLab();
  const { transaction_id } = await rig.client.execute(describeEth0("r1", "rung"));
  const [history] = await historiesOf(rig, transaction_id);
  expect(history!.events![0]!.workflowExecutionStartedEventAttributes!.eagerExecutionAccepted).toBe(true);
});

test.for([
  ["a key that is not stored", '{"key":"forged"}\n'],
  ["a key that is no text", '{"key":{"a":1}}\n'],
  ["null", "null\n"],
  ["HTTP", "POST / HTTP/1.1\r\n\r\n"],
  ["an endless line", "x".repeat(100_000)],
])("the worker hangs up on %s, and starts nothing", async ([, text]) => {
  const { doorbell } = await ensureEngine(rig.config());
  const { worker } = await rig.engine();
  const socket = connect({ host: "127.0.0.1", port: doorbell! }).on("error", () => {});
  socket.resume().write(text!);
  await new Promise((closed) => socket.on("close", closed));
  expect([socket.bytesRead, (await rig.engine()).worker]).toEqual([0, worker]);
  await expect(withTemporal(rig, ({ workflow }) => workflow.getHandle("forged").describe())).rejects.toThrow(
    /not found/,
  );
});

test("a worker that is silent or gone does not hold up the front end", async () => {
  const silent = createServer((socket) => socket.resume()).listen(0, "127.0.0.1");
  await once(silent, "listening");
  const { port } = silent.address() as AddressInfo;
  expect((await ring(port, {})).aborted).toBe(true);
  await once(silent.close(), "close");
  const news = await ring(port, {});
  await expect.poll(() => news.aborted).toBe(true);
});
