import { type Command, InvalidArgumentError } from "commander";
import type { Address } from "../../mcp-server/http/listen.js";
import type { Service } from "../../mcp-server/service.js";
import { globalOptions, print, progress } from "../output.js";
import { withExamples } from "../usage.js";

const LAST_PORT = 65_535;

function parseAddress(text: string): Address {
  const [, ipv6, host = ipv6 ?? "127.0.0.1", port] = /^(?:\[(.+)\]:|([^:]+):)?(\d+)$/.exec(text) ?? [];
  if (Number(port) <= LAST_PORT) return { host, port: Number(port) };
  throw new InvalidArgumentError("It must be PORT or HOST:PORT, such as 8830 or [::1]:8830.");
}

async function serveHttp(service: Service, address: Address, json: boolean): Promise<void> {
  const { listen } = await import("../../mcp-server/http/listen.js");
  const stopped = new Promise((resolve) => process.once("SIGTERM", resolve).once("SIGINT", resolve));
  const listener = await listen(service, address);
  print(json, { url: listener.url.href, port: listener.port }, ({ url }) => `Serving MCP at ${url}`);
  service.warmUp();
  await stopped;
  await listener.close();
}

export function register(program: Command): void {
  withExamples(program.command("serve"), "naim serve", "naim serve --http 8830")
    .description("run the MCP server, on standard input and output unless --http is given")
    .option("--http <[host:]port>", "serve Streamable HTTP at /mcp (default host: 127.0.0.1)", parseAddress)
    .action(async ({ http }: { http?: Address }, command: Command) => {
      const [{ watchConfig }, { Service }, { serveStdio }] = await Promise.all([
        import("../../lib/config/config.js"),
        import("../../mcp-server/service.js"),
        import("../../mcp-server/stdio.js"),
      ]);
      const { config: file, json } = globalOptions(command);
      const config = watchConfig(file);
      // A broken file stops the start.
      config();
      const service = new Service(
        async () => (await import("../../lib/client/client.js")).Client.open(config, progress),
        config,
        progress,
      );
      await (http ? serveHttp(service, http, json) : serveStdio(service));
      await service.close();
      // The engine may still be starting, and needs no help with that.
      process.exit();
    });
}
