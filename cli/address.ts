import { InvalidArgumentError, Option } from "commander";
import type { Address } from "../mcp-server/http/listen.js";

const LAST_PORT = 65_535;

export function parseAddress(text: string): Address {
  const [, ipv6, host = ipv6 ?? "127.0.0.1", port] = /^(?:\[(.+)\]:|([^:]+):)?(\d+)$/.exec(text) ?? [];
  if (Number(port) <= LAST_PORT) return { host, port: Number(port) };
  throw new InvalidArgumentError("It must be PORT or HOST:PORT, such as 8830 or [::1]:8830.");
}

export function monitorOption(): Option {
  const description = "serve /healthz, /readyz and /metrics (default host: 127.0.0.1)";
  return new Option("--monitor <[host:]port>", description).argParser(parseAddress);
}
