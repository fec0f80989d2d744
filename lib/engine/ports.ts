import { randomInt } from "node:crypto";
import { createServer } from "node:net";
import type { Ports } from "./folder.js";

export const LOOPBACK = "127.0.0.1";

/** Below the range that systems give to outgoing connections, one of which could take a port during a restart. */
const RANGE = [20_000, 32_000] as const;
const ATTEMPTS = 100;

export interface Endpoints {
  readonly address: string;
  readonly ui: string;
}

export function endpoints(ports: Ports): Endpoints {
  return { address: `${LOOPBACK}:${ports.grpc}`, ui: `http://${LOOPBACK}:${ports.ui}` };
}

/** The same ports as before where they are free, so that clients reconnect and links to the UI keep working. */
export async function choosePorts(before: Ports | undefined): Promise<Ports> {
  const grpc = await freePort(before?.grpc, before?.ui);
  return { grpc, ui: await freePort(before?.ui, grpc) };
}

async function freePort(wanted: number | undefined, taken: number | undefined): Promise<number> {
  let port = wanted ?? randomInt(...RANGE);
  for (let attempt = 0; attempt < ATTEMPTS; attempt++, port = randomInt(...RANGE)) {
    if (port !== taken && (await isFree(port))) return port;
  }
  throw new Error(`no port from ${RANGE.join(" to ")} can be opened on ${LOOPBACK}`);
}

function isFree(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const server = createServer((socket) => socket.destroy()).once("error", () => resolve(false));
    server.listen(port, LOOPBACK, () => server.close(() => resolve(true)));
  });
}
