// A port for probes and Prometheus. It has no login, so it tells nothing of devices, callers or causes.
import { once } from "node:events";
import { createServer, type Server } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { collectDefaultMetrics, register } from "prom-client";
import { UserError } from "../config/user-error.js";
import { log } from "./log.js";

const READY_MS = 3000;

/** Rejects while the process cannot do its work. */
type Probe = () => Promise<unknown>;

async function isReady(probe: Probe): Promise<boolean> {
  const late = sleep(READY_MS, undefined, { ref: false }).then(() => {
    throw new UserError("The store or Temporal does not answer.");
  });
  try {
    await Promise.race([probe(), late]);
    return true;
  } catch (error) {
    log.warn({ error }, "Not ready");
    return false;
  }
}

async function answer(path: string | undefined, probe: Probe): Promise<[status: number, text: string]> {
  if (path === "/healthz") return [200, "alive\n"];
  if (path === "/readyz") return (await isReady(probe)) ? [200, "ready\n"] : [503, "not ready\n"];
  if (path === "/metrics") return [200, await register.metrics()];
  return [404, "Ask for /healthz, /readyz or /metrics.\n"];
}

export async function startMonitor({ host, port }: { host: string; port: number }, probe: Probe): Promise<Server> {
  collectDefaultMetrics();
  const server = createServer((request, response) => {
    answer(request.url?.split("?")[0], probe).then(
      ([status, text]) => response.writeHead(status, { "Content-Type": register.contentType }).end(text),
      () => response.destroy(),
    );
  });
  await once(server.listen(port, host), "listening").catch(({ code }: NodeJS.ErrnoException) => {
    throw new UserError(`Cannot listen on ${host} port ${port}: ${code}. Name another with --monitor HOST:PORT.`);
  });
  log.info({ monitor: server.address() }, "Serving health checks and metrics");
  return server.unref();
}
