// Bundles the workflows at build time, so that a worker starts, and so recovers, without running webpack.
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";

const BUNDLE = "dist/workflow-bundle.js";
const STAMP = `${BUNDLE}.inputs`;

const workflows = readdirSync("dist/workflows").map((name) => `dist/workflows/${name}`);
const inputs = [
  new URL(import.meta.url),
  ...workflows,
  "dist/lib/ir/messages.js",
  "node_modules/@temporalio/workflow/package.json",
];
const stamp = inputs.reduce((hash, file) => hash.update(readFileSync(file)), createHash("sha256")).digest("hex");

if (!existsSync(STAMP) || !existsSync(BUNDLE) || readFileSync(STAMP, "utf8") !== stamp) {
  const { bundleWorkflowCode, DefaultLogger } = await import("@temporalio/worker");
  const { code } = await bundleWorkflowCode({
    workflowsPath: resolve("dist/workflows/workflows.js"),
    // Otherwise each workflow loads it again. It keeps its state in the workflow's activator.
    preloadModules: ["@temporalio/workflow"],
    logger: new DefaultLogger("ERROR"),
  });
  writeFileSync(`${BUNDLE}.new`, code);
  renameSync(`${BUNDLE}.new`, BUNDLE);
  writeFileSync(STAMP, stamp);
}
