// A person's approval is an Ed25519 signature over one wait of one transaction, and what it would then do.
import { createPrivateKey, createPublicKey, generateKeyPairSync, sign, verify } from "node:crypto";
import type { Transaction } from "../transaction.js";

/** Keys are base64 DER, so that one fits on a line of naim.yaml. */
export function newKeyPair(): { privateKey: string; publicKey: string } {
  const privateKey = generateKeyPairSync("ed25519")
    .privateKey.export({ type: "pkcs8", format: "der" })
    .toString("base64");
  return { privateKey, publicKey: publicKeyOf(privateKey) };
}

const readPrivate = (key: string): ReturnType<typeof createPrivateKey> =>
  createPrivateKey({ key: Buffer.from(key, "base64"), type: "pkcs8", format: "der" });

export function publicKeyOf(privateKey: string): string {
  return createPublicKey(readPrivate(privateKey)).export({ type: "spki", format: "der" }).toString("base64");
}

function statement({ key, state }: Transaction): Buffer {
  return Buffer.from(JSON.stringify(["naim approval", 1, key, state.gate?.kind, state.gate?.since, state.digest]));
}

export function signApproval(transaction: Transaction, privateKey: string): string {
  return sign(null, statement(transaction), readPrivate(privateKey)).toString("base64");
}

/** The approvers who have signed for the wait that the transaction is in. A key counts once, under whatever names. */
export function approvalsOf(transaction: Transaction, approvers: Readonly<Record<string, string>>): string[] {
  const { command } = transaction;
  const signatures = command && "signatures" in command ? command.signatures : [];
  const hasSigned = (publicKey: string): boolean => {
    const key = { key: Buffer.from(publicKey, "base64"), type: "spki", format: "der" } as const;
    try {
      return signatures.some((each) => verify(null, statement(transaction), key, Buffer.from(each, "base64")));
    } catch {
      // One mistyped key must not keep the others from approving.
      return false;
    }
  };
  const byKey = new Map(
    Object.entries(approvers).map(([name, publicKey]) => [
      Buffer.from(publicKey, "base64").toString("hex"),
      { name, publicKey },
    ]),
  );
  return [...byKey.values()].filter(({ publicKey }) => hasSigned(publicKey)).map(({ name }) => name);
}
