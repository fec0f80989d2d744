import { copyFileSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, onTestFinished, test } from "vitest";
import { needs } from "../support/needs.js";
import { compareWithYanglint } from "./compare.js";

const DEBIAN = "/usr/share/yuma/modules/ietf";
const MODULES = /^(ietf-(interfaces|ip|system|routing|inet-types|yang-types|netconf-acm)|iana-(if-type|crypt-hash))@/;

function expectAgreement(folder: string, cases: number) {
  const { agreed, undecided, disagreements } = compareWithYanglint(folder, cases, 1);
  expect(disagreements.filter(({ ruling }) => !ruling)).toEqual([]);
  expect(undecided).toBeLessThan(cases / 50);
  expect(agreed.valid).toBeGreaterThan(cases / 5);
  expect(agreed.valid).toBeLessThan(cases * 0.9);
}

describe.runIf(needs("libyang2-tools", "libyuma-base"))("naim and yanglint agree", () => {
  test.each(["../validate/yang", "yang"])("on the modules in %s", (folder) => {
    expectAgreement(fileURLToPath(new URL(folder, import.meta.url)), 600);
  });

  test("on IETF modules", () => {
    const folder = mkdtempSync(join(tmpdir(), "naim-ietf-"));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const files = readdirSync(DEBIAN).filter((file) => MODULES.test(file));
    const newest = new Map(files.sort().map((file) => [file.split("@")[0], file]));
    for (const file of newest.values()) copyFileSync(join(DEBIAN, file), join(folder, file));
    expectAgreement(folder, 400);
  });
});
