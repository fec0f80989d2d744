import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { accessSchema, approvalSchema } from "../../lib/config/access-settings.js";
import { loadConfig } from "../../lib/config/config.js";
import { Rights } from "../../lib/ir/access/rights.js";
import { AUDIT_KINDS } from "../../lib/ir/audit-event.js";

const manual = readFileSync(new URL("../../docs/access.md", import.meta.url), "utf8");

test("the manual names every setting and kind of audit entry", () => {
  const names = [...Object.keys(accessSchema.properties), ...Object.keys(approvalSchema.properties), ...AUDIT_KINDS];
  for (const name of names) expect(manual).toContain(`\`${name}`);
});

test("its example gives the rights that it seems to", () => {
  const dir = mkdtempSync(join(tmpdir(), "naim-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  writeFileSync(join(dir, "naim.yaml"), /```yaml\n(.*?)```/s.exec(manual)![1]!);
  const rights = new Rights(loadConfig(join(dir, "naim.yaml")), { kind: "principal", name: "helpdesk" });
  expect([rights.reaches("update", "edge1"), rights.reaches("delete", "edge1")]).toEqual([true, false]);
});
