import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { expect, it, onTestFinished } from "vitest";
import { syncLines } from "../../cli/device/sync.js";
import { Models } from "../../lib/store/models.js";
import { sourcesFrom } from "../support/model.js";

it("a sync keeps the compiler's warnings, and shows the first few", async () => {
  const folder = mkdtempSync(join(tmpdir(), "naim-sync-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const leaves = "abcdefg".split("").map((name) => `leaf ${name} { type string; must "(("; }`);
  const workerData = {
    folder: join(folder, "hash"),
    sources: sourcesFrom(`module m { namespace urn:m; prefix m;\n${leaves.join("\n")} }`),
    modules: [{ name: "m", features: [], implemented: true }],
  };
  const thread = new URL("../../dist/activities/models/compile-thread.js", import.meta.url);
  await once(new Worker(thread, { workerData }), "exit");

  const flaws = new Models(undefined as any, { pathOf: () => workerData.folder } as any).warnings("hash");
  expect(flaws).toHaveLength(7);
  const shown = JSON.stringify(syncLines([{ device: "r1", modules: 1, flaws }]));
  expect(shown).toMatch(/1\.yang:2: m: this must cannot be checked.*2 more in the YANG/);
});
