import { once } from "node:events";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import type { Client } from "../lib/client/client.js";
import { createServer } from "./server.js";

/** Serves until the host closes standard input. Transactions go on without it. */
export async function serveStdio(client: Client): Promise<void> {
  const server = createServer(client);
  await server.connect(new StdioServerTransport());
  await once(process.stdin, "end");
  await server.close();
}
