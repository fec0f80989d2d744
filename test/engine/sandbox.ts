import { execFile } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import type { TestContext } from "vitest";
import { loadConfig } from "../../lib/config/config.js";
import { engineStatus, stopEngine } from "../../lib/engine/engine.js";
import { EngineFolder } from "../../lib/engine/folder.js";

const LAUNCHER = `
  import { loadConfig } from "./dist/lib/config/config.js";
  import { ensureEngine } from "./dist/lib/engine/engine.js";
  const answer = await ensureEngine(loadConfig(process.argv[1])).catch((error) => ({ ...error, message: error.message }));
  console.log(JSON.stringify(answer));`;

/** A copy of the built engine, with the real Temporal server and a scripted worker. */
export function sandbox({ onTestFinished }: TestContext, settings: object = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "naim engine ")));
  const write = (name: string, text: string) => writeFileSync(join(root, name), text);
  const build = () => cpSync("test/engine/scripted-worker.mjs", join(root, "dist/worker/main.js"));
  for (const part of ["dist/lib/config", "dist/lib/engine"]) cpSync(part, join(root, part), { recursive: true });
  mkdirSync(join(root, "dist/worker"));
  build();
  symlinkSync(resolve("node_modules"), join(root, "node_modules"));
  write("package.json", '{"type": "module"}');
  write("naim.yaml", JSON.stringify({ state: `state ?#%20 ${"long ".repeat(40)}path`, ...settings }));
  const config = loadConfig(join(root, "naim.yaml"));
  const folder = new EngineFolder(config.state);
  onTestFinished(async () => {
    await stopEngine(config);
    rmSync(root, { recursive: true, force: true });
  });
  return {
    root,
    config,
    folder,
    write,
    build,
    /** In a process of its own. It ends only if the engine has let go of that process's pipes. */
    async ensure(file = "naim.yaml", env: NodeJS.ProcessEnv = {}) {
      const words = ["--input-type=module", "-e", LAUNCHER, file];
      const options = { cwd: root, env: { ...process.env, ...env } };
      return JSON.parse((await promisify(execFile)(process.execPath, words, options)).stdout);
    },
    status: async () => (await engineStatus(config))!,
    processes() {
      const { supervisor, temporal, worker } = folder.readRecord()!;
      return [supervisor!, temporal.process!, worker.process!] as const;
    },
  };
}
