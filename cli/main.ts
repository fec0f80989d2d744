#!/usr/bin/env node
import { Command, CommanderError } from "commander";
import { isExposed } from "../lib/config/user-error.js";
import { VERSION } from "../lib/config/version.js";
import { register as device } from "./commands/device.js";
import { register as doc } from "./commands/doc.js";
import { register as engine } from "./commands/engine.js";
import { register as serve } from "./commands/serve.js";
import { globalOptions, markFailed, print, progress } from "./output.js";

const WRONG_USAGE = 2;

const program = new Command("naim")
  .description("Change network devices all or nothing, from an AI agent or from this command line.")
  .version(VERSION)
  .option("-c, --config <file>", "the configuration file (default: $NAIM_CONFIG, then ./naim.yaml)")
  .option("--json", "print the result as JSON")
  .configureHelp({ showGlobalOptions: true })
  .showHelpAfterError("Add --help to see the usage.")
  .exitOverride();

for (const register of [serve, device, doc, engine]) register(program);

// A reader that stops early, such as `head`, is not an error.
process.stdout.on("error", () => process.exit());

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : WRONG_USAGE;
  else if (isExposed(error)) {
    if (globalOptions(program).json) print(true, { error: error.message }, String);
    progress(`naim: ${error.message}`);
    markFailed();
  } else throw error;
}
