import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { describe, expect, test } from "vitest";
import { needs } from "../support/needs.js";
import { labForTest } from "./support.js";

const SCRIPT = fileURLToPath(new URL("ncclient_checks.py", import.meta.url));

const profiles = {
  r1: {},
  old: { base11: false },
  saving: { startup: true, writableRunning: false },
  trim: { withDefaults: "trim" },
  "report-all": { withDefaults: "report-all" },
} as const;

describe.runIf(needs("python3-ncclient"))("ncclient", () => {
  test.each([
    "logins",
    "framings",
    "locks",
    "candidate_and_startup",
    "confirmed_commit",
    "persist",
    "filters",
    "schemas",
    "state",
    "errors",
    "error_options",
    "edits",
    "defaults",
    "nmda",
    "rpcs_and_actions",
  ])("%s", async (check) => {
    const { inventory, password, devices } = await labForTest({ names: Object.keys(profiles), profiles });
    await promisify(execFile)("/usr/bin/python3", [SCRIPT, JSON.stringify({ inventory, password }), check]);
    expect(Object.values(devices).flatMap(({ log }) => log.filter(({ xml }) => xml))).not.toEqual([]);
  });
});
