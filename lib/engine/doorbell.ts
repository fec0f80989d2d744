// Asks the embedded worker to start a workflow. Temporal then hands it the first task in its reply, and the front end
// needs no Temporal client. The worker answers with one byte once it has tried, and hangs up when there is news.
import { once } from "node:events";
import { connect } from "node:net";
import { LOOPBACK } from "./ports.js";

const ANSWER_MS = 2000;

/** Returns a signal that aborts at the hang-up. A ring that is lost only costs time: the worker's sweep makes up for it. */
export async function ring(port: number, request: unknown): Promise<AbortSignal> {
  const hangUp = new AbortController();
  const socket = connect({ host: LOOPBACK, port, noDelay: true, timeout: ANSWER_MS });
  socket.on("error", () => {}).on("close", () => hangUp.abort());
  socket.on("timeout", () => socket.destroy()).write(`${JSON.stringify(request)}\n`);
  await Promise.race([once(socket, "data").catch(() => {}), once(hangUp.signal, "abort")]);
  socket.setTimeout(0).resume().unref();
  return hangUp.signal;
}
