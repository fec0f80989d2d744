import type { Command } from "commander";
import type { Address } from "../../mcp-server/http/listen.js";
import type { Service } from "../../mcp-server/service.js";
import { monitorOption, parseAddress } from "../address.js";
import { globalOptions, print, progress } from "../output.js";
import { withExamples } from "../usage.js";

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
    .addOption(monitorOption())
    .action(async ({ http, monitor }: { http?: Address; monitor?: Address }, command: Command) => {
      const [{ watchConfig }, { Service }, { serveStdio }] = await Promise.all([
        import("../../lib/config/config.js"),
        import("../../mcp-server/service.js"),
        import("../../mcp-server/stdio.js"),
      ]);
      const { config: file, json } = globalOptions(command);
      const config = watchConfig(file);
      // A broken file stops the start.
      config();
      const log = http && (await import("../../lib/telemetry/log.js")).log;
      const service = new Service(
        async () => (await import("../../lib/client/client.js")).Client.open(config, progress),
        config,
        log ? (line) => log.warn(line) : progress,
      );
      if (monitor) await (await import("../../lib/telemetry/monitor.js")).startMonitor(monitor, () => service.probe());
      await (http ? serveHttp(service, http, json) : serveStdio(service));
      await service.close();
      // The engine may still be starting, and needs no help with that.
      process.exit();
    });
}
