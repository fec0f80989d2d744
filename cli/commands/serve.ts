import type { Command } from "commander";
import { globalOptions, progress } from "../output.js";

export function register(program: Command): void {
  program
    .command("serve")
    .description("run the MCP server on standard input and output")
    .action(async (_options: unknown, command: Command) => {
      const [{ withClient }, { watchConfig }, { Service }, { serveStdio }] = await Promise.all([
        import("../connect.js"),
        import("../../lib/config/config.js"),
        import("../../mcp-server/service.js"),
        import("../../mcp-server/stdio.js"),
      ]);
      const config = watchConfig(globalOptions(command).config);
      await withClient(command, (client) => serveStdio(new Service(client, config, progress)));
      // The engine may still be starting, and needs no help with that.
      process.exit();
    });
}
