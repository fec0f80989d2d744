// NETCONF's transport: the "netconf" subsystem of an SSH server (RFC 6242 section 3).
import type { Server, Socket } from "node:net";
import ssh2, { type AuthContext, type Connection } from "ssh2";
import type { Credentials } from "./credentials.js";
import { NetconfSession } from "./netconf/session.js";
import type { Router } from "./router.js";
import { HOST, listenTcp, passes } from "./tcp-server.js";

export function listen(router: Router, credentials: Credentials): Promise<Server> {
  return listenTcp(router, (socket, cut) => serve(router, credentials, socket, cut));
}

function serve(router: Router, credentials: Credentials, socket: Socket, cut: () => void): void {
  const ssh = new ssh2.Server({ hostKeys: [{ key: credentials.hostKey.private }] }, (client) => {
    client.on("error", cut);
    client.on("authentication", (attempt) => void authenticate(router, credentials, attempt, cut));
    client.on("ready", () => offerNetconf(router, credentials.username, client, socket));
  });
  ssh.injectSocket(socket);
}

async function authenticate(
  router: Router,
  credentials: Credentials,
  attempt: AuthContext,
  cut: () => void,
): Promise<void> {
  const { logins } = router.profile;
  const refuse = (): void => attempt.reject(logins);
  if (!logins.some((method) => method === attempt.method)) return refuse();
  // Without a signature the client only asks whether a key would do (RFC 4252 section 7).
  const onlyAsking = attempt.method === "publickey" && !attempt.signature;
  if (!onlyAsking && !(await passes(router, "login", refuse, cut))) return;
  if ((await isGenuine(credentials, attempt)) && attempt.username === credentials.username) attempt.accept();
  else refuse();
}

async function isGenuine({ password, userKey }: Credentials, attempt: AuthContext): Promise<boolean> {
  switch (attempt.method) {
    case "password":
      return attempt.password === password;
    case "keyboard-interactive":
      return new Promise((resolve) =>
        attempt.prompt([{ prompt: "Password: ", echo: false }], (answers) => resolve(answers[0] === password)),
      );
    case "publickey": {
      const { key, blob, signature, hashAlgo } = attempt;
      if (!key.data.equals(userKey.parsed.getPublicSSH())) return false;
      // verify returns an Error, which is truthy, for a signature that it cannot read.
      return !signature || (blob !== undefined && userKey.parsed.verify(blob, signature, hashAlgo) === true);
    }
    default:
      return false;
  }
}

function offerNetconf(router: Router, username: string, client: Connection, socket: Socket): void {
  client.on("session", (acceptSession) => {
    acceptSession().on("subsystem", (acceptChannel, reject, { name }) => {
      if (name !== "netconf") return reject();
      const channel = acceptChannel();
      const session = new NetconfSession(router, username, socket.remoteAddress ?? HOST, {
        send: (text) => channel.writable && channel.write(text),
        close: () => channel.end(),
        cut: () => socket.destroySoon(),
      });
      const lost = (): void => session.transportClosed();
      channel.on("data", (bytes: Buffer) => session.receive(bytes));
      channel
        .on("end", () => session.inputEnded())
        .on("close", lost)
        .on("error", lost);
      socket.on("close", lost);
    });
  });
}
