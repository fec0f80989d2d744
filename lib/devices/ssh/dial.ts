// A byte stream to a host: by TCP, or through jump hosts.
import { connect } from "node:net";
import { Duplex } from "node:stream";
import type { Client } from "ssh2";
import { DeviceError } from "../device-error.js";
import { logIn } from "./handshake.js";
import { describeHop, type Hop } from "./route.js";

const CAUSES: Record<string, string> = {
  ECONNREFUSED: "the connection was refused",
  ENOTFOUND: "the name is not in DNS",
  EAI_AGAIN: "DNS gave no answer",
  EHOSTUNREACH: "there is no route",
  ENETUNREACH: "there is no route",
};

interface SharedJump {
  readonly client: Promise<Client>;
  readonly end: () => void;
  users: number;
}

// Devices behind one jump host share one login to it: a one-time code works once, and sshd drops a burst of logins.
const sharedJumps = new Map<string, SharedJump>();

/** Destroying the stream gives up whatever was opened for it. */
export async function dial(hop: Hop, jumps: readonly Hop[]): Promise<Duplex> {
  if (jumps.length === 0) return within(hop, (done) => dialTcp(hop, done));
  const key = JSON.stringify(jumps);
  const jump = sharedJumps.get(key) ?? openJump(key, jumps);
  jump.users++;
  const leave = (): void => {
    if (--jump.users === 0) jump.end();
  };
  try {
    const client = await jump.client;
    return (await within(hop, (done) => forward(client, hop, done))).once("close", leave);
  } catch (error) {
    leave();
    throw error;
  }
}

function openJump(key: string, jumps: readonly Hop[]): SharedJump {
  const last = jumps.at(-1)!;
  const socket = dial(last, jumps.slice(0, -1));
  const end = (): void => {
    if (sharedJumps.get(key) === jump) sharedJumps.delete(key);
    socket.then((open) => open.destroy()).catch(() => {});
  };
  const jump = { client: socket.then(async (open) => (await logIn(last, open)).on("close", end)), end, users: 0 };
  sharedJumps.set(key, jump);
  return jump;
}

type Done = (error: NodeJS.ErrnoException | undefined, stream?: Duplex) => void;

/** `open` returns how to abandon the attempt. */
function within(hop: Hop, open: (done: Done) => () => void): Promise<Duplex> {
  return new Promise((resolve, reject) => {
    const fail = (cause: string): void => {
      const advice = hop.isJump ? "Check jump." : "Check host and port, and that NETCONF is enabled.";
      reject(new DeviceError("unreachable", `Cannot reach ${describeHop(hop)}: ${cause}. ${advice}`));
    };
    const timer = setTimeout(() => {
      abandon();
      fail(`no answer in ${hop.timeoutMs / 1000} s`);
    }, hop.timeoutMs);
    const abandon = open((error, stream) => {
      clearTimeout(timer);
      if (stream) resolve(stream);
      else fail(CAUSES[error?.code ?? ""] ?? error?.message ?? "");
    });
  });
}

function dialTcp({ host, port }: Hop, done: Done): () => void {
  const socket = connect({ host, port, noDelay: true }, () => done(undefined, socket)).on("error", done);
  return () => socket.destroy();
}

function forward(client: Client, { host, port }: Hop, done: Done): () => void {
  let abandoned = false;
  try {
    client.forwardOut("127.0.0.1", 0, host, port, (error, channel) => {
      if (error) return done(new Error(`the jump host could not forward the connection (${error.message})`));
      if (abandoned) return channel.close();
      done(undefined, asSocket(channel));
    });
  } catch {
    done(new Error("the connection to the jump host was lost"));
  }
  return () => (abandoned = true);
}

/** ssh2's channel reports its close only once the peer agrees and all is read. A socket does so when destroyed. */
function asSocket(channel: Duplex): Duplex {
  const socket = new Duplex({
    read: () => channel.resume(),
    write: (bytes, _encoding, written) => channel.write(bytes, written),
    destroy(error, destroyed) {
      channel.resume().destroy();
      destroyed(error);
    },
  });
  const close = (): void => void socket.destroy();
  channel.on("data", (bytes) => socket.destroyed || socket.push(bytes) || channel.pause());
  channel
    .on("end", () => socket.push(null))
    .on("close", close)
    .on("error", close);
  return socket.on("error", close).on("end", close).on("finish", close);
}
