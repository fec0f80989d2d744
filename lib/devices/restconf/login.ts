// What proves each side to the other: certificates (RFC 8040 sections 2.3 and 2.5), a token or a password.
import { createSecureContext, type SecureContext } from "node:tls";
import type { Device } from "../../config/device-settings.js";
import { readSetting, secretOf, STALE_ENVIRONMENT } from "../credentials.js";
import { DeviceError } from "../device-error.js";

export async function secureContextOf(device: Device): Promise<SecureContext> {
  const { ca_file, cert_file, cert_key_file = cert_file } = device;
  const ca = ca_file && (await readSetting(ca_file, "ca_file"));
  if (ca !== undefined && !ca.includes("-----BEGIN"))
    throw new DeviceError("host-key", `${ca_file} holds no certificate in PEM form. Check ca_file.`);
  const own = cert_file && {
    cert: await readSetting(cert_file, "cert_file"),
    key: await readSetting(cert_key_file!, "cert_key_file"),
    passphrase: await secretOf(device, "passphrase")?.(),
  };
  try {
    return createSecureContext({ ca, ...own, minVersion: "TLSv1.2" });
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    const settings = "cert_file, cert_key_file and the key's passphrase";
    throw new DeviceError("login", `The client certificate cannot be used (${code}). Check ${settings}.`);
  }
}

/** The Authorization header. A client certificate needs none. */
export async function authorizationOf(device: Device): Promise<string | undefined> {
  const token = (await secretOf(device, "token")?.())?.trim();
  if (token !== undefined) {
    if (/^[!-~]+$/.test(token)) return `Bearer ${token}`;
    throw new DeviceError("login", "The token has characters that HTTP does not allow. Check where it is stored.");
  }
  const password = secretOf(device, "password");
  if (!password && device.cert_file) return undefined;
  if (!password || !device.username)
    throw new DeviceError("login", "RESTCONF needs a login. Set username and password_env, token_env or cert_file.");
  return `Basic ${Buffer.from(`${device.username}:${await password()}`).toString("base64")}`;
}

export function loginRefusal(device: Device): DeviceError {
  const what = secretOf(device, "token") ? "token" : secretOf(device, "password") ? "password" : "client certificate";
  const advice = device.token_env || device.password_env ? STALE_ENVIRONMENT : "";
  return new DeviceError("login", `The device did not accept the ${what}. Check it and the account.${advice}`);
}

/** Why no TLS connection came about. `untrusted` if it was the device's certificate. */
export function connectFailure(address: string, error: NodeJS.ErrnoException, untrusted: boolean): DeviceError {
  const cause = error.code ?? error.message;
  if (untrusted) {
    const next =
      cause === "ERR_TLS_CERT_ALTNAME_INVALID"
        ? "Set server_name to a name that it is issued for"
        : "Set ca_file to the CA that issued it, or renew it";
    return new DeviceError("host-key", `The certificate of ${address} is not trusted (${cause}). ${next}.`);
  }
  return new DeviceError("unreachable", `No TLS connection to ${address} (${cause}). Check host, port and protocol.`);
}
