import { createHash } from "node:crypto";
import ssh2, { type ParsedKey } from "ssh2";
import { readSetting, type Secret } from "../credentials.js";
import { DeviceError } from "../device-error.js";

// Decrypting a key is slow by design and blocks the process, so it is done again only when the file changes.
const parsed = new Map<string, { digest: string; key: ParsedKey }>();

export async function readPrivateKey(file: string, passphrase: Secret | undefined): Promise<ParsedKey> {
  const text = (await readSetting(file, "key_file")).trim().replaceAll("\r\n", "\n");
  const secret = await passphrase?.();
  const digest = createHash("sha256")
    .update(JSON.stringify([text, secret]))
    .digest("hex");
  const known = parsed.get(file);
  if (known?.digest === digest) return known.key;

  const key = ssh2.utils.parseKey(text, secret);
  if (key instanceof Error) throw new DeviceError("login", explain(file, key, secret !== undefined));
  if (!key.isPrivateKey()) throw new DeviceError("login", `${file} is a public key. Set key_file to the private one.`);
  parsed.set(file, { digest, key });
  return key;
}

function explain(file: string, error: Error, hasPassphrase: boolean): string {
  if (!/passphrase/i.test(error.message))
    return `${file} is not a private key that naim can read. Convert it to OpenSSH's format with \`ssh-keygen -p -f\`.`;
  if (hasPassphrase) return `The passphrase does not open ${file}. Check the passphrase setting.`;
  return `${file} is encrypted. Set passphrase_env, passphrase_file or passphrase_command, or use ssh-agent.`;
}
