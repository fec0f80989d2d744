// The other end of lib/engine/doorbell.ts. It needs no login: it starts only the workflow of a stored request, which
// anyone on the machine can also ask of the embedded Temporal server.
import { once } from "node:events";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { createInterface } from "node:readline";
import type { Start, Workflows } from "../lib/client/workflows.js";
import { LOOPBACK } from "../lib/engine/ports.js";
import type { Transactions } from "../lib/store/transactions.js";

const MOST = { bytes: 64 * 1024, silentMs: 10_000 };

/** Returns its port. */
export async function answerDoorbell(transactions: Transactions, workflows: Workflows): Promise<number> {
  const waiting = new Map<string, Socket>();
  transactions.onRest = (key) => waiting.get(key)?.destroySoon();

  async function answer(socket: Socket, line: string): Promise<void> {
    const { key, label } = JSON.parse(line) as Start;
    if (waiting.has(key)) return void socket.destroy();
    waiting.set(key, socket);
    socket.setTimeout(0).on("close", () => waiting.delete(key));
    if (!(await transactions.isRunning(key))) return void socket.destroy();
    await workflows.start(key, label);
    socket.write("\n");
  }

  const server = createServer({ noDelay: true }, (socket) => {
    const drop = (): void => void socket.destroy();
    socket.setTimeout(MOST.silentMs, drop).on("data", () => socket.bytesRead > MOST.bytes && drop());
    createInterface({ input: socket })
      .on("error", drop)
      .once("line", (line) => void answer(socket, line).catch(drop));
    socket.on("error", drop);
  });
  await once(server.listen(0, LOOPBACK), "listening");
  return (server.address() as AddressInfo).port;
}
