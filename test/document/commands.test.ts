import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Command } from "commander";
import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { register } from "../../cli/commands/doc.js";
import { module, SAMPLES } from "../yang/samples.js";

let folder: string;
const at = (...names: string[]) => join(folder, ...names);

async function doc(...args: string[]) {
  const program = new Command().option("--json").exitOverride();
  register(program);
  const [out, err] = [process.stdout, process.stderr].map((it) => vi.spyOn(it, "write").mockReturnValue(true));
  try {
    await program.parseAsync(["doc", ...args, "--json"], { from: "user" });
    const stderr = err!.mock.calls.join("");
    return { failed: process.exitCode === 1, stderr, ...JSON.parse(out!.mock.calls.join("")) };
  } finally {
    vi.restoreAllMocks();
    process.exitCode = undefined;
  }
}

const importSamples = (...args: string[]) => doc("import", at("yang"), "--out", at("docs"), ...args);

beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), "naim-doc-"));
  mkdirSync(at("yang", "nested"), { recursive: true });
  SAMPLES.forEach((text, n) => writeFileSync(at("yang", n ? "nested" : "", `${n}.${n ? "yang" : "YANG"}`), text));
});
afterEach(() => rmSync(folder, { recursive: true }));

it("imports, checks, and goes round through Markdown and YANG", async () => {
  const imported = await importSamples();
  expect(imported).toMatchObject({ failed: false, modules: 3, nodes: 57 });
  expect(await doc("check", at("docs"))).toMatchObject({ valid: true, warnings: [] });

  await doc("markdown", at("docs"), "--out", at("views"));
  await doc("from-markdown", at("views"), "--out", at("again"));
  expect(readFileSync(at("again", "box.naim.json"))).toEqual(readFileSync(at("docs", "box.naim.json")));

  await doc("yang", at("again"), "--out", at("generated"));
  expect(await doc("import", at("generated"), "--out", at("third"))).toEqual(imported);
  const single = await doc("yang", at("docs", "vendor.naim.json"));
  expect(single.text).toBe(readFileSync(at("generated", "vendor.yang"), "utf8"));
});

it("imports the sound modules and fails for a broken one", async () => {
  writeFileSync(at("yang", "bad.yang"), module("bad", "leaf x { type nope; }"));
  expect(await importSamples()).toMatchObject({
    failed: true,
    modules: 3,
    stderr: expect.stringContaining("bad.yang:2: "),
  });
});

it("writes nothing if nothing compiles", async () => {
  expect(await doc("import", at("yang", "nested"), "--out", at("docs"))).toMatchObject({ failed: true, modules: 0 });
  expect(existsSync(at("docs"))).toBe(false);
});

it("turns features off, and refuses one that does not exist", async () => {
  expect((await importSamples("--features", "kinds:")).nodes).toBe(46);
  await expect(importSamples("--features", "kinds:fast,slow")).rejects.toThrow('kinds has no feature "slow"');
});

it("replaces a reviewed file only when told to", async () => {
  await importSamples();
  await doc("markdown", at("docs"), "--out", at("views"));
  writeFileSync(at("views", "box.naim.md"), "Reviewed.");
  await expect(doc("markdown", at("docs"), "--out", at("views"))).rejects.toThrow("Add --force");
  await doc("markdown", at("docs"), "--out", at("views"), "--force");
  expect(readFileSync(at("views", "box.naim.md"), "utf8")).toContain("# Module `box`");
});

it("finds a missing Document and a bad annotation file", async () => {
  await importSamples();
  rmSync(at("docs", "kinds.naim.json"));
  expect(await doc("check", at("docs", "box.naim.json"))).toMatchObject({ failed: true, valid: false });
  writeFileSync(at("notes.yaml"), "naim-annotations: 1\nnodes: { /box:box: { risk: huge } }");
  await expect(doc("check", at("notes.yaml"))).rejects.toThrow("risk must be one of");
});
