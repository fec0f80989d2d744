import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { afterAll, expect, it } from "vitest";
import { Narrator } from "../../cli/demo/narrator.js";
import { start } from "./terminal.js";

const TMPDIR = mkdtempSync(join(tmpdir(), "naim-"));
afterAll(() => rmSync(TMPDIR, { recursive: true, force: true }));

/** Each process of the demo has its folder in its arguments. */
function expectNothingLeft() {
  expect(execFileSync("ps", ["-A", "-ww", "-o", "args"], { encoding: "utf8" })).not.toContain(TMPDIR);
  expect(readdirSync(TMPDIR).filter((name) => name.startsWith("naim-demo-"))).toEqual([]);
}

it("plays every scene, exits by itself and leaves nothing", { timeout: 120_000 }, async () => {
  const demo = start(["demo", "--json"], { TMPDIR });
  expect(await demo.exited, demo.screen).toBe(0);
  expect(JSON.parse(demo.stdout).scenes.map(({ checked }: any) => checked.length)).toEqual([2, 2, 2, 2, 3, 4]);
  expectNothingLeft();
});

it("stays up with --keep, until Ctrl-C", { timeout: 120_000 }, async () => {
  const demo = start(["demo", "--keep", "--json"], { TMPDIR });
  await demo.see("6. The worker");
  await demo.see("Ctrl-C ends the demo");
  const { ui, config, mcpServers } = JSON.parse(demo.stdout);
  expect((await fetch(ui)).status).toBe(200);
  expect(mcpServers.naim.args).toContain(config);
  demo.child.kill("SIGINT");
  expect(await demo.exited).toBe(0);
  expectNothingLeft();
});

it("leaves nothing when it is interrupted", async () => {
  const demo = start(["demo"], { TMPDIR });
  await demo.see("4. One transaction");
  demo.child.kill("SIGINT");
  expect(await demo.exited).toBe(1);
  expect(demo.screen).toContain("The demo was stopped.");
  expectNothingLeft();
});

it("fails on a false claim", () => {
  const narrator = new Narrator(new PassThrough() as any);
  expect(() => narrator.check("all have it", [1, 1, 2], [1, 1, 1])).toThrow("It is not true that all have it");
});
