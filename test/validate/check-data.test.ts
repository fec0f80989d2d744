import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, afterEach, expect, test, vi } from "vitest";
import { checkData } from "../../cli/doc/check-data.js";
import { writeDocuments } from "../../lib/model/document/folder.js";
import { compileYang } from "../../lib/yang/compile.js";
import { readYangFolder } from "../../lib/yang/read-folder.js";

const folder = mkdtempSync(join(tmpdir(), "naim-check-data-"));
writeDocuments(
  join(folder, "docs"),
  compileYang(readYangFolder(fileURLToPath(new URL("yang", import.meta.url)))).documents,
);
afterAll(() => rmSync(folder, { recursive: true }));
afterEach(() => void (process.exitCode = undefined));

function check(text: string) {
  writeFileSync(join(folder, "data.json"), text);
  const write = vi.spyOn(process.stdout, "write").mockReturnValue(true);
  try {
    checkData(join(folder, "docs"), join(folder, "data.json"), true);
    return { status: process.exitCode ?? 0, ...JSON.parse(String(write.mock.calls[0]![0])) };
  } finally {
    write.mockRestore();
  }
}

test("a valid file passes, also with a BOM and CRLF", () => {
  expect(check('\ufeff{\r\n"net:system" : {"jumbo": true}\r\n}')).toEqual({
    status: 0,
    valid: true,
    errors: [],
    unchecked: [],
  });
});

test("an invalid one fails with the path of each error", () => {
  expect(check('{"net:system": {"jumbo": 1}}')).toMatchObject({ status: 1, errors: [{ path: "/net:system/jumbo" }] });
  expect(check('{"net:route": [{"id": 1, "port": "a"}]}')).toMatchObject({
    status: 1,
    errors: [{ tag: "instance-required", path: "/net:route[id='1']/port" }],
  });
});

test("broken JSON and repeated members are named", () => {
  expect(() => check('{\n"net:system": {},}')).toThrow(/is not valid JSON on line 2/);
  expect(() => check('{"net:system": {"jumbo": 1, "jumbo": true}}')).toThrow(/data\.json/);
});
