// An approver's private key. Only the command line reads it, which is why no agent can approve.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import envPaths from "env-paths";
import type { Config } from "../config/config.js";
import { UserError } from "../config/user-error.js";
import { newKeyPair, publicKeyOf } from "../ir/approval/signature.js";
import { approversOf, localKeyFile, missingApprovers } from "../store/approvers.js";

export function personalKeyFile(): string {
  return process.env.NAIM_APPROVER_KEY || join(envPaths("naim", { suffix: "" }).config, "approver.key");
}

/** Makes the key unless the file has one. */
export function ensureKey(file: string): { privateKey: string; publicKey: string } {
  if (!existsSync(file)) {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    writeFileSync(file, `${newKeyPair().privateKey}\n`, { mode: 0o600, flag: "wx" });
  }
  const privateKey = readFileSync(file, "utf8");
  try {
    return { privateKey, publicKey: publicKeyOf(privateKey) };
  } catch (cause) {
    throw new UserError(`${file} is not an approver's key. Move it away, and run "naim approver NAME".`, { cause });
  }
}

export function approverKey(config: Config): { name: string; privateKey: string } {
  const obstacle = missingApprovers(config);
  if (obstacle) throw new UserError(obstacle);
  const file = config.approval.approvers ? personalKeyFile() : localKeyFile(config);
  const keys = config.approval.approvers && !existsSync(file) ? undefined : ensureKey(file);
  const [name] = Object.entries(approversOf(config)).find(([, publicKey]) => publicKey === keys?.publicKey) ?? [];
  if (keys && name !== undefined) return { name, privateKey: keys.privateKey };
  throw new UserError(
    `No key in ${file} is among approval.approvers. Run "naim approver NAME", and add the line that it prints to ${config.file}.`,
  );
}
