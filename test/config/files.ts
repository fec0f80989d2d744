import { mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect } from "vitest";
import { UserError } from "../../lib/config/user-error.js";

export const folder = realpathSync(mkdtempSync(join(tmpdir(), "naim-config-")));
afterAll(() => rmSync(folder, { recursive: true, force: true }));

export function write(content: string | Uint8Array, name = "naim.yaml") {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

/** The message of the UserError that `action` must throw, with the folder left out. */
export function refusal(action: () => unknown) {
  try {
    action();
  } catch (error) {
    expect(error).toBeInstanceOf(UserError);
    return (error as Error).message.replaceAll(`${folder}/`, "");
  }
  throw new Error("it was accepted");
}
