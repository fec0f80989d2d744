// An SSH server whose login a test scripts: OpenSSH takes passwords only from the system's own accounts.
import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer, type AddressInfo, type Socket } from "node:net";
import ssh2, { type AuthContext, type ParsedKey } from "ssh2";
import { onTestFinished } from "vitest";
import type { Device } from "../../lib/config/device-settings.js";
import { SessionPool } from "../../lib/devices/pool.js";
import { chunk, hello, OK } from "./peer.js";
import { scratchFiles } from "./scratch-files.js";

const hostKey = generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({ type: "sec1", format: "pem" });
const publicKey = (ssh2.utils.parseKey(hostKey) as ParsedKey).getPublicSSH().toString("base64");

/** Every rpc is answered with ok. The server and the pool end with the test. */
export async function sshPeer(
  authenticate: (context: AuthContext) => void,
  options?: ConstructorParameters<typeof SessionPool>[0],
) {
  const sockets: Socket[] = [];
  const ssh = new ssh2.Server({ hostKeys: [hostKey] }, (client) => {
    client.on("authentication", authenticate).on("error", () => {});
    client.on("session", (accept) =>
      accept().on("subsystem", (start) => {
        const stream = start();
        stream.write(`${hello()}]]>]]>`);
        stream.on("data", (bytes: Buffer) => {
          const id = /message-id="(\d+)"/.exec(String(bytes))?.[1];
          if (id) stream.write(`${String(chunk(Buffer.from(OK.replace("ID", id))))}\n##\n`);
        });
      }),
    );
  });
  const server = createServer({ noDelay: true }, (socket) => ssh.injectSocket(sockets[sockets.push(socket) - 1]!));
  await once(server.listen(0, "127.0.0.1"), "listening");

  const file = scratchFiles();
  const device: Device = {
    name: "r1",
    groups: [],
    host: "127.0.0.1",
    port: (server.address() as AddressInfo).port,
    username: "admin",
    known_hosts: file("known_hosts", `127.0.0.1 ecdsa-sha2-nistp256 ${publicKey}`),
    password_file: file("password", "s3cret\n"),
  };
  const pool = new SessionPool(options);
  onTestFinished(async () => {
    await pool.close();
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  return { pool, device, file, sockets };
}
