import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative, resolve } from "node:path";

/** Why yanglint refuses each configuration; undefined where it accepts. One process judges them all. */
export function yanglintVerdicts(folder: string, modules: string[], configs: unknown[]): (string | undefined)[] {
  const scratch = mkdtempSync(join(tmpdir(), "naim-differential-"));
  try {
    symlinkSync(resolve(folder), join(scratch, "yang"));
    // A file that must be refused follows each case, so that its message parts one verdict from the next.
    writeFileSync(join(scratch, "end.json"), "?");
    configs.forEach((config, at) => writeFileSync(join(scratch, `${at}.json`), JSON.stringify(config)));
    const commands = [
      "verb error",
      "searchpath yang",
      ...modules.map((file) => `add -i ${join("yang", relative(folder, file))}`),
      "data -t config end.json",
      ...configs.flatMap((_, at) => [`data -t config ${at}.json`, "data -t config end.json"]),
    ];
    const input = `${commands.join("\n")}\n`;
    const { stderr, error, signal } = spawnSync("yanglint", {
      cwd: scratch,
      input,
      encoding: "utf8",
      maxBuffer: 2 ** 28,
    });
    // A crash breaks the pipe; the cases after it get another run.
    if (error && !signal) throw new Error(`Cannot run yanglint (Debian's libyang2-tools): ${error.message}`);
    const [loading = "", ...verdicts] = stderr.split(/^.*\n.*"end\.json"\.\n/m).slice(0, -1);
    if (/\[E\]|libyang err/.test(loading)) throw new Error(`yanglint cannot load ${folder}:\n${loading}`);
    if (!stderr.includes("end.json")) throw new Error(`yanglint crashes on loading ${folder}`);
    if (verdicts.length === configs.length) return verdicts.map((verdict) => verdict.split("\n")[0] || undefined);
    const rest = configs.slice(verdicts.length + 1);
    return [
      ...verdicts.map((verdict) => verdict.split("\n")[0] || undefined),
      CRASHED,
      ...yanglintVerdicts(folder, modules, rest),
    ];
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

export const CRASHED = "yanglint crashed";
