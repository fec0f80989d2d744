// Key exchange, host key check and login on a connection that is already open.
import type { Duplex } from "node:stream";
import ssh2, { type Client, type ClientErrorExtensions } from "ssh2";
import { DeviceError } from "../device-error.js";
import { algorithmsFor, Offers } from "./algorithms.js";
import { prepareAuthentication } from "./authentication.js";
import { knownKeys, objection, type KnownKeys } from "./known-hosts.js";
import { describeHop, type Hop } from "./route.js";

type SshError = Error & ClientErrorExtensions;

export async function logIn(hop: Hop, socket: Duplex): Promise<Client> {
  const client = new ssh2.Client();
  const fail = (error: unknown): void => void client.emit("error", error);
  const [known, authentication] = await Promise.all([knownKeys(hop), prepareAuthentication(hop, fail)]);
  client.on("change password", () =>
    fail(new DeviceError("login", `The password for ${describeHop(hop)} has expired. Change it there, then in naim.`)),
  );
  await handshake(client, hop, socket, known, {
    username: authentication.username,
    hostVerifier: (key: Buffer): boolean => {
      const error = objection(hop, known, key);
      if (error) fail(error);
      return !error;
    },
    authHandler: (accepted, _partial, next) => void authentication.next(accepted).then(next).catch(fail),
  });
  return client;
}

/** The key that the host presents, with no credential sent. Login starts only once the host has proved to own it. */
export async function presentedKey(hop: Hop, socket: Duplex): Promise<Buffer> {
  const client = new ssh2.Client();
  let presented: Buffer | undefined;
  await handshake(client, hop, socket, await knownKeys(hop), {
    username: "",
    hostVerifier: (key: Buffer): boolean => Boolean((presented = Buffer.from(key))),
    authHandler: () => void client.emit("ready"),
  });
  return presented!;
}

function handshake(
  client: Client,
  hop: Hop,
  sock: Duplex,
  known: KnownKeys,
  config: ssh2.ConnectConfig,
): Promise<void> {
  const offers = new Offers();
  return new Promise((resolve, reject) => {
    const closed = (): void => reject(explain(hop, new Error("the connection was closed"), offers));
    if (sock.destroyed) return closed();
    client.on("ready", resolve).on("close", closed);
    client.on("error", (error: SshError) => {
      // After a fault in the agent, ssh2 goes on to the next method.
      if (error.level === "agent") return;
      reject(explain(hop, error, offers));
      sock.destroy();
    });
    client.connect({
      ...config,
      sock,
      algorithms: algorithmsFor(known, hop.legacyAlgorithms),
      debug: offers.note,
      readyTimeout: hop.timeoutMs,
      keepaliveInterval: hop.keepaliveMs,
    });
  });
}

function explain(hop: Hop, error: SshError, offers: Offers): DeviceError {
  if (error instanceof DeviceError) return error;
  const where = describeHop(hop);
  const lacking = /no matching (.*)/.exec(error.message)?.[1];
  if (lacking) {
    const advice = hop.legacyAlgorithms || hop.isJump ? "" : ", or set legacy_algorithms: true for this device";
    const both = `It offers ${offers.theirs}; naim offers ${offers.ours}.`;
    return new DeviceError(
      "unsupported",
      `There is no ${lacking} in common with ${where}. ${both} Enable one of those there${advice}.`,
    );
  }
  if (/authentication fail/i.test(error.message))
    return new DeviceError(
      "login",
      `The login to ${where} failed: ${error.message}. Check username and the credential.`,
    );
  if (error.level === "client-timeout") {
    const waited = `${hop.timeoutMs / 1000} s`;
    return new DeviceError(
      "unreachable",
      `The SSH login to ${where} did not finish in ${waited}. Check the port, or raise connect_timeout.`,
    );
  }
  return new DeviceError(
    "unreachable",
    `SSH to ${where} failed: ${error.message}. Check that SSH is served on that port.`,
  );
}
