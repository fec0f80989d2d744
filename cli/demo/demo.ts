// `naim demo`. However it ends, it leaves no process and no file behind.
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { Command } from "commander";
import { UserError } from "../../lib/config/user-error.js";
import { ensureTemporalProgram } from "../../lib/engine/program.js";
import { hostConfiguration, hostLines, shellWord } from "../hosts.js";
import { globalOptions, print, progress } from "../output.js";
import { isScreen, type Line, paint, write } from "../terminal/lines.js";
import { live } from "../terminal/live.js";
import { Narrator } from "./narrator.js";
import { SCENES } from "./scenes.js";
import { setStage, type Stage } from "./stage.js";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
/** Time for a person to read a scene. */
const READING_MS = 1500;

function keptLines({ ui, config }: Stage): Line[] {
  return [
    "",
    ["Temporal's UI shows each transaction: ", paint("cyan", ui)],
    `The command line works too: naim --config ${shellWord(config.file)} list`,
    "To let your own agent at these devices, give its host one of these:",
    "",
    ...hostLines(config.file),
    "",
    "Ctrl-C ends the demo.",
  ];
}

const reportTrouble = (error: unknown): void => progress(`Could not clean up after the demo: ${String(error)}`);

async function play(stage: Stage, narrator: Narrator, pause: number, signal: AbortSignal): Promise<void> {
  for (const scene of SCENES) {
    await sleep(pause, undefined, { signal });
    await scene(stage, narrator);
  }
}

export async function demo({ keep }: { keep?: boolean }, command: Command): Promise<void> {
  const { json } = globalOptions(command);
  const stream = json ? process.stderr : process.stdout;
  const narrator = new Narrator(stream);
  write(stream, [[paint("bold", "naim demo"), ": an MCP client, naim, Temporal and three simulated routers"]]);
  // This can take minutes the first time, and nothing runs yet that Ctrl-C would have to end.
  await ensureTemporalProgram(undefined, progress);
  const stop = new AbortController();
  const stopped = once(stop.signal, "abort");
  for (const signal of SIGNALS) process.on(signal, () => stop.abort());
  // A reader that goes away must not cut the cleaning up short.
  for (const output of [process.stdout, process.stderr])
    output.removeAllListeners("error").on("error", () => stop.abort());

  const cleanUps: (() => Promise<void> | void)[] = [];
  try {
    const stage = await live("Starting", () => setStage((cleanUp) => cleanUps.unshift(cleanUp), progress));
    await Promise.race([play(stage, narrator, isScreen(stream) ? READING_MS : 0, stop.signal), stopped]);
    stop.signal.throwIfAborted();
    write(stream, ["", paint("green", "Every claim held.")]);
    const kept = { ui: stage.ui, config: stage.config.file, ...hostConfiguration(stage.config.file) };
    if (json) print(true, { scenes: narrator.scenes, ...(keep && kept) }, String);
    write(stream, keep ? keptLines(stage) : ['Next: "naim init" for your own devices, or run the demo with --keep.']);
    if (keep) await stopped;
  } catch (error) {
    throw stop.signal.aborted ? new UserError("The demo was stopped.") : error;
  } finally {
    for (const cleanUp of cleanUps) await Promise.resolve().then(cleanUp).catch(reportTrouble);
  }
}
