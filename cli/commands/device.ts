import type { Command } from "commander";
import { markFailed, print } from "../output.js";

export function register(program: Command): void {
  const device = program.command("device").description("work with the inventory");
  device
    .command("sync")
    .description("fetch the YANG of all devices, or of the named ones")
    .argument("[devices...]", "names, group:NAME or !NAME")
    .action(async (devices: string[], _options: unknown, command: Command) => {
      const { withClient } = await import("../connect.js");
      await withClient(command, async (client, json) => {
        const results = await client.sync(devices);
        print(json, results, () => results.map((each) => JSON.stringify(each)).join("\n"));
        if (results.some(({ error }) => error)) markFailed();
      });
    });
}
