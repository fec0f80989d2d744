import type { Command } from "commander";
import type { Config } from "../../lib/config/config.js";
import { globalOptions, print, progress } from "../output.js";

export function register(program: Command): void {
  const engine = program.command("engine").description("the embedded Temporal server and worker");
  engine.command("status").description("show whether the engine runs, and where").action(status);
  engine.command("start").description("start the engine now; any command that needs it does so too").action(start);
  engine.command("stop").description("stop the engine; unfinished changes resume when it next starts").action(stop);
  engine.command("install").description("install the temporal program unless it is there already").action(install);
}

async function status(_: unknown, command: Command): Promise<void> {
  await printStatus(await configOf(command), command);
}

async function start(_: unknown, command: Command): Promise<void> {
  const { ensureEngine } = await import("../../lib/engine/engine.js");
  const config = await configOf(command);
  await ensureEngine(config, progress);
  await printStatus(config, command);
}

async function stop(_: unknown, command: Command): Promise<void> {
  const { stopEngine } = await import("../../lib/engine/engine.js");
  await stopEngine(await configOf(command));
  print(globalOptions(command).json, { running: false }, () => "The engine is stopped.");
}

/** Works without a configuration too. */
async function install(_: unknown, command: Command): Promise<void> {
  const { findConfig, loadConfig } = await import("../../lib/config/config.js");
  const { ensureTemporalProgram } = await import("../../lib/engine/program.js");
  const { config, json } = globalOptions(command);
  const file = findConfig(config);
  const program = await ensureTemporalProgram(file && loadConfig(file).temporal.program, progress);
  print(json, { program }, () => `The temporal program is ${program}`);
}

async function printStatus(config: Config, command: Command): Promise<void> {
  const { engineStatus, engineTrouble } = await import("../../lib/engine/engine.js");
  const { json } = globalOptions(command);
  const running = await engineStatus(config);
  if (!running) {
    const message = engineTrouble(config) ?? "The engine is not running.";
    return print(json, { running: false, message }, () => message);
  }
  print(json, running, ({ temporal, worker }) =>
    [
      `Temporal  ${temporal.address}, process ${temporal.pid}`,
      `Worker    process ${worker.pid}`,
      `UI        ${temporal.ui}`,
      `State     ${config.state}`,
    ].join("\n"),
  );
}

async function configOf(command: Command): Promise<Config> {
  const { loadConfig } = await import("../../lib/config/config.js");
  return loadConfig(globalOptions(command).config);
}
