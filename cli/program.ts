import { Command, CommanderError } from "commander";
import { isExposed, UsageError } from "../lib/config/user-error.js";
import { VERSION } from "../lib/config/version.js";
import { register as device } from "./commands/device.js";
import { register as doc } from "./commands/doc.js";
import { register as engine } from "./commands/engine.js";
import { register as lab } from "./commands/lab.js";
import { register as security } from "./commands/security.js";
import { register as serve } from "./commands/serve.js";
import { register as start } from "./commands/start.js";
import { register as token } from "./commands/token.js";
import { register as transactions } from "./commands/transactions.js";
import { register as worker } from "./commands/worker.js";
import { print, printFailure, progress } from "./output.js";
import { withExamples } from "./usage.js";

const FAILED = 1;
const WRONG_USAGE = 2;

// Not taken from the parser, which stops at the first mistake.
const json = process.argv.includes("--json");
let help = "";

const program = withExamples(new Command("naim"), "naim demo", "naim run change.yaml", "naim help run")
  .description("Change network devices all or nothing, from an AI agent or from this command line.")
  .version(VERSION)
  .option("-c, --config <file>", "the configuration file (default: $NAIM_CONFIG, then ./naim.yaml)")
  .option("--json", "print the result as JSON")
  .addHelpText("afterAll", "\nExit status: 0 done, 1 refused or failed, 2 wrong usage.")
  .configureHelp({ showGlobalOptions: true })
  .configureOutput({ writeOut: (text) => (help += text) })
  .showHelpAfterError("Add --help to see the usage.")
  .exitOverride();

start(program);
device(program);
serve(program);
token(program);
transactions(program);
security(program);
doc(program);
engine(program);
worker(program);
lab(program);

function fail(message: string, status: number): void {
  if (json) printFailure(message);
  process.exitCode = status;
}

function explain(error: unknown): void {
  if (error instanceof CommanderError) {
    const text = help.trimEnd();
    if (error.exitCode === 0) print(json, { [error.code.endsWith("version") ? "version" : "help"]: text }, () => text);
    else fail(error.code === "commander.help" ? "Name a command." : error.message, WRONG_USAGE);
  } else if (isExposed(error)) {
    progress(`naim: ${error.message}`);
    fail(error.message, error instanceof UsageError ? WRONG_USAGE : FAILED);
  } else {
    progress(`naim: unexpected error. ${error instanceof Error ? error.stack : String(error)}`);
    fail(String(error), FAILED);
  }
}

// A reader that stops early, such as `head`, is not an error.
process.stdout.on("error", () => process.exit());

await program.parseAsync().catch(explain);
