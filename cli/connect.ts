import type { Command } from "commander";
import { Client } from "../lib/client/client.js";
import { type Config, watchConfig } from "../lib/config/config.js";
import { globalOptions, progress } from "./output.js";

/** Runs `work` with a client for the command's configuration. */
export async function withClient(
  command: Command,
  work: (client: Client, json: boolean, config: () => Config) => Promise<void>,
): Promise<void> {
  const { config: file, json } = globalOptions(command);
  const config = watchConfig(file);
  config();
  const client = Client.open(config, progress);
  try {
    await work(client, json, config);
  } finally {
    await client.close();
  }
}
