import { Console } from "node:console";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { LineTransport } from "./line-transport.js";
import { createServer } from "./server.js";
import { DRAIN_MS, MOST_MESSAGE_BYTES, type Service } from "./service.js";

/** Serves until the host closes standard input. Transactions go on without it. */
export async function serveStdio(service: Service): Promise<void> {
  // Standard output is the protocol's alone, whatever a library may print.
  globalThis.console = new Console(process.stderr);
  const server = createServer(service, () => ({ kind: "principal", name: service.config().access.stdio_principal }));
  // Not sooner, since loading Temporal's client would hold up the first answer.
  server.oninitialized = () => service.warmUp();
  const transport = new LineTransport(process.stdin, process.stdout, MOST_MESSAGE_BYTES);
  await server.connect(transport);
  await once(process.stdin, "end");
  service.endWaits();
  await Promise.race([transport.answered(), sleep(DRAIN_MS)]);
  await server.close();
}
