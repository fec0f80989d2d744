import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { connect, labForTest } from "./support.js";

async function folder(files: Record<string, string>) {
  const dir = await mkdtemp(join(tmpdir(), "naim-yang-"));
  onTestFinished(() => rm(dir, { recursive: true }));
  for (const [name, text] of Object.entries(files)) await writeFile(join(dir, name), text);
  return dir;
}

const FANS = {
  "fans.yang": `module fans { namespace "urn:fans"; prefix f; include fan-parts; rpc spin; }`,
  "fan-parts.yang": `submodule fan-parts {
    belongs-to fans { prefix f; }
    feature quiet;
    container fan {
      container config { leaf speed { type uint8; } }
      container state { config false; leaf speed { type uint8; } }
    }
  }`,
};

test("serves a folder's modules, with their features, submodules, state and rpcs", async () => {
  const lab = await labForTest({ yangDir: await folder(FANS) });
  const us = await connect(lab);
  expect(us.hello).toContain("urn:fans?module=fans&amp;features=quiet<");
  expect(await us.edit('<fan xmlns="urn:fans"><config><speed>3</speed></config></fan>', "running")).toBe("ok");
  const everything = await us.rpc("<get/>");
  expect(everything).toContain("<state><speed>3</speed></state>");
  expect(everything).toContain("<submodule><name>fan-parts</name></submodule>");
  expect(everything).not.toContain("naim-lab");
  expect([await us.rpc('<spin xmlns="urn:fans"/>'), lab.devices.r1!.calls("spin")]).toEqual(["ok", 1]);
});

test("starts empty even where the YANG forbids that, but checks a given configuration", async () => {
  const yangDir = await folder({
    "id.yang": `module id { namespace "urn:id"; prefix i; leaf id { type string; mandatory true; } }`,
  });
  expect(await (await connect(await labForTest({ yangDir }))).rpc("<commit/>")).toBe("ok");
  await expect(labForTest({ yangDir, config: {} })).rejects.toThrow("id is mandatory");
});

test("says why it cannot serve a folder", async () => {
  await expect(labForTest({ yangDir: await folder({}) })).rejects.toThrow("holds no .yang files");
  await expect(labForTest({ yangDir: await folder({ "fans.yang": FANS["fans.yang"] }) })).rejects.toThrow("fan-parts");
});
