import { Console } from "node:console";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { serveStdio as serveOver } from "@modelcontextprotocol/server/stdio";
import { LineTransport } from "./line-transport.js";
import { createServer } from "./server.js";
import { DRAIN_MS, MOST_MESSAGE_BYTES, type Service } from "./service.js";

const WARM_UP_MS = 50;

/** Serves until the host closes standard input. Transactions go on without it. */
export async function serveStdio(service: Service): Promise<void> {
  // Standard output is the protocol's alone, whatever a library may print.
  globalThis.console = new Console(process.stderr);
  const transport = new LineTransport(process.stdin, process.stdout, MOST_MESSAGE_BYTES);
  const server = serveOver(
    () => {
      // Not at once, since loading the client would hold up the first answer.
      setTimeout(() => service.warmUp(), WARM_UP_MS).unref();
      return createServer(service, () => ({ kind: "principal", name: service.config().access.stdio_principal }));
    },
    { transport },
  );
  await once(process.stdin, "end");
  service.endWaits();
  await Promise.race([transport.answered(), sleep(DRAIN_MS)]);
  await server.close();
}
