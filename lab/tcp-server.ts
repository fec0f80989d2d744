// A device's port, whichever protocol is spoken on it.
import { once } from "node:events";
import { createServer, type Server, type Socket } from "node:net";
import type { Router } from "./router.js";

export const HOST = "127.0.0.1";

/** An unreachable device keeps its port, so that nothing else can take it, and resets whoever connects. */
export async function listenTcp(router: Router, serve: (socket: Socket, cut: () => void) => void): Promise<Server> {
  const accept = async (socket: Socket): Promise<void> => {
    const cut = (): void => socket.destroySoon();
    router.connections.add(cut);
    socket.on("error", () => socket.destroy()).on("close", () => router.connections.delete(cut));
    if (!router.reachable) return void socket.resetAndDestroy();
    if ((await passes(router, "connect", cut, cut)) && socket.writable) serve(socket, cut);
  };
  const server = createServer({ noDelay: true }, (socket) => void accept(socket));
  await once(server.listen(0, HOST), "listening");
  return server;
}

/** Logs a step that comes before any session, and plays its fault. */
export async function passes(router: Router, name: string, refuse: () => void, cut: () => void): Promise<boolean> {
  const request = { name, session: 0, xml: "" };
  const strike = (await router.receive(request)) ?? (await router.faults.strike(request, "after"));
  if (strike?.action === "refuse") refuse();
  else if (strike?.action === "reboot") router.reboot();
  else if (strike && strike.action !== "hang") cut();
  return !strike;
}
