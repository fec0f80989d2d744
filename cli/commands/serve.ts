import type { Command } from "commander";

export function register(program: Command): void {
  program
    .command("serve")
    .description("run the MCP server on standard input and output")
    .action(async (_options: unknown, command: Command) => {
      const [{ withClient }, { serveStdio }] = await Promise.all([
        import("../connect.js"),
        import("../../mcp-server/stdio.js"),
      ]);
      await withClient(command, serveStdio);
    });
}
