import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { appendLog } from "../../lib/engine/log.js";
import { identify, inspectWithPs, isAlive, terminate } from "../../lib/engine/processes.js";

async function stubbornProcess() {
  const script = 'process.on("SIGTERM", () => {}); setInterval(() => {}, 1000); console.log("up")';
  const child = spawn(process.execPath, ["-e", script]);
  onTestFinished(() => void child.kill("SIGKILL"));
  await once(child.stdout, "data");
  return child;
}

it("neither reports nor signals a process that only has the same pid", async () => {
  const id = identify((await stubbornProcess()).pid)!;
  const earlier = { pid: id.pid, started: "earlier" };
  expect(isAlive(earlier)).toBe(false);
  await terminate(earlier, 0);
  expect(isAlive(id)).toBe(true);
  await terminate(id, 50);
  expect(isAlive(id)).toBe(false);
});

it("recognises a process through ps, as it must where there is no /proc", async () => {
  const child = await stubbornProcess();
  expect(inspectWithPs(child.pid!)?.started).toMatch(/^\w{3} \w{3} +\d+ [\d:]{8} \d{4}$/);
  child.kill("SIGKILL");
  await once(child, "exit");
  expect(inspectWithPs(child.pid!)).toBeUndefined();
});

it("keeps a log to two files of bounded size", () => {
  const folder = mkdtempSync(join(tmpdir(), "naim-log-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (let count = 0; count < 14; count++) appendLog(join(folder, "a.log"), Buffer.alloc(2 ** 20));
  const mebibytes = readdirSync(folder).map((name) => [name, statSync(join(folder, name)).size / 2 ** 20]);
  expect(Object.fromEntries(mebibytes)).toEqual({ "a.log": 2, "a.log.1": 4 });
});
