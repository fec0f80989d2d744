import type { Command } from "commander";
import { ensureKey, personalKeyFile } from "../../lib/client/approver.js";
import type { Security } from "../../lib/client/security.js";
import { readText } from "../../lib/config/read-file.js";
import type { AuditEntry } from "../../lib/ir/audit-event.js";
import { count } from "../../lib/ir/report/report.js";
import type { AuditFilter } from "../../lib/store/audit.js";
import { withClient } from "../connect.js";
import { globalOptions, markFailed, print, printable } from "../output.js";
import { askSecret, canAsk } from "../terminal/ask.js";

const GIST_CHARACTERS = 160;

function report<T>(
  command: Command,
  work: (security: Security) => Promise<T>,
  text: (result: T) => string,
): Promise<void> {
  return withClient(command, async (client, json) => print(json, await work(client.security()), text));
}

function line({ seq, at, kind, transaction_id, principal, device, details }: AuditEntry): string {
  const gist = Array.isArray(details)
    ? count(details.length, "message")
    : ((details as { summary?: string }).summary ?? JSON.stringify(details));
  const cells = [
    seq,
    at,
    kind.padEnd(8),
    transaction_id,
    principal,
    device,
    gist.length > GIST_CHARACTERS ? `${gist.slice(0, GIST_CHARACTERS)}…` : gist,
  ];
  return cells
    .filter((cell) => cell !== undefined)
    .join("  ")
    .replaceAll("\n", " ");
}

export function showAudit(filter: AuditFilter, command: Command): Promise<void> {
  return withClient(command, async (client, json) => {
    for await (const entry of client.security().auditTrail(filter)) {
      await new Promise((written) =>
        process.stdout.write(`${printable(json ? JSON.stringify(entry) : line(entry))}\n`, written),
      );
    }
  });
}

export function verifyAudit({ anchor }: { anchor?: string }, command: Command): Promise<void> {
  return withClient(command, async (client, json) => {
    const verdict = await client.security().verifyAudit(anchor);
    if (!verdict.intact) markFailed();
    print(json, verdict, () => {
      if (!verdict.intact) return `The audit trail is broken. ${verdict.fault}`;
      return `The audit trail is intact, up to entry ${verdict.seq}.${verdict.mac && `\nKeep its MAC elsewhere, for --anchor: ${verdict.mac}`}`;
    });
  });
}

export function freeze(reason: string, _: unknown, command: Command): Promise<void> {
  const work = async (security: Security): Promise<object> => (await security.freeze(reason), { frozen: true });
  return report(command, work, () => 'All new writes are stopped. "naim unfreeze" allows them again.');
}

export function unfreeze(_: unknown, command: Command): Promise<void> {
  const work = async (security: Security): Promise<{ frozen: false; was_frozen: boolean }> => ({
    frozen: false,
    was_frozen: await security.unfreeze(),
  });
  return report(command, work, ({ was_frozen }) => (was_frozen ? "Writes are allowed again." : "There was no freeze."));
}

export async function setSecret(name: string, _: unknown, command: Command): Promise<void> {
  const value = canAsk() ? await askSecret(`Value of ${name}`) : readText("-").replace(/\r?\n$/, "");
  const work = async (security: Security): Promise<object> => (await security.setSecret(name, value), { stored: name });
  return report(command, work, () => `Stored. An agent can now write {"$secret": "${name}"} in a secret leaf.`);
}

export function listSecrets(_: unknown, command: Command): Promise<void> {
  return report(
    command,
    (security) => security.secretNames(),
    (names) => names.join("\n") || "No secrets are stored.",
  );
}

export function removeSecret(name: string, _: unknown, command: Command): Promise<void> {
  return report(
    command,
    async (security) => (await security.removeSecret(name), { removed: name }),
    () => "Removed.",
  );
}

export function rotateKey(_: unknown, command: Command): Promise<void> {
  const work = async (security: Security): Promise<{ resealed: number }> => ({ resealed: await security.rotateKey() });
  return report(
    command,
    work,
    ({ resealed }) => `Sealed ${count(resealed, "value")} under a new key. Back up keys.json again.`,
  );
}

export async function approver(name: string, _: unknown, command: Command): Promise<void> {
  const file = personalKeyFile();
  const { publicKey } = ensureKey(file);
  print(globalOptions(command).json, { name, public_key: publicKey, file }, () =>
    [
      `Your key is in ${file}. Add this to naim.yaml:`,
      "",
      "approval:",
      "  approvers:",
      `    ${JSON.stringify(name)}: ${publicKey}`,
    ].join("\n"),
  );
}
