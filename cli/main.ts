#!/usr/bin/env node
import { Command, CommanderError } from "commander";
import { isExposed } from "../lib/config/user-error.js";
import { VERSION } from "../lib/config/version.js";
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

// TEMPORARY while commands arrive
for (const name of ["serve", "run", "transactions", "device", "doc", "engine", "demo"]) {
  await import(`./commands/${name}.js`).then(
    (m: { register(p: Command): void }) => m.register(program),
    () => {},
  );
}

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
