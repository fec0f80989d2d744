import { once } from "node:events";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import ssh2, { type ClientChannel, type ConnectConfig } from "ssh2";
import { onTestFinished } from "vitest";
import { startLab, type Lab, type LabOptions } from "../../lab/lab.js";
import { Framing } from "../../lab/netconf/framing.js";

const BASE = "urn:ietf:params:xml:ns:netconf:base:1.0";
export const MTU = "/ietf-interfaces:interfaces/interface[name='eth0']/mtu";

export async function labForTest(options: Omit<LabOptions, "dir"> = {}) {
  const dir = await mkdtemp(join(tmpdir(), "naim-lab-"));
  onTestFinished(() => rm(dir, { recursive: true }));
  const lab = await startLab({ dir, ...options });
  onTestFinished(() => lab.stop());
  return lab;
}

/** A bare session that sends whatever it is told to. Where a reply is due and the connection ends, it gives "closed". */
export async function connect(lab: Lab, { name = "r1", base = "1.1", login = {} as ConnectConfig } = {}) {
  const { host, port, username, key_file } = lab.inventory[name]!;
  const client = new ssh2.Client().on("error", () => {});
  client.on("keyboard-interactive", (_name, _help, _language, _prompts, answer) => answer([lab.password]));
  await once(client.connect({ host, port, username, privateKey: await readFile(key_file), ...login }), "ready");
  const channel = await new Promise<ClientChannel>((resolve, reject) =>
    client.subsys("netconf", (error, opened) => (error ? reject(error) : resolve(opened))),
  );
  const framing = new Framing();
  const input = channel[Symbol.asyncIterator]();
  const next = async () => {
    for (let message = framing.next(); ; message = framing.next()) {
      if (message !== undefined) return message;
      const { done, value } = await input.next().catch(() => ({ done: true, value: undefined }));
      if (done) return "closed";
      framing.push(value);
    }
  };
  const hello = await next();
  const capability = `<capability>urn:ietf:params:netconf:base:${base}</capability>`;
  channel.write(framing.frame(`<hello xmlns="${BASE}"><capabilities>${capability}</capabilities></hello>`));
  framing.chunked = base === "1.1";

  const raw = (message: string) => (channel.write(framing.frame(message)), next());
  const send = (body: string) => raw(`<rpc xmlns="${BASE}" message-id="1">${body}</rpc>`);
  /** "ok", the first error-tag, or the whole reply. */
  const rpc = async (body: string) => {
    const reply = await send(body);
    return reply.includes("<ok/>") ? "ok" : (/<error-tag>(.*?)</.exec(reply)?.[1] ?? reply);
  };
  const edit = (config: string, target = "candidate", options = "") =>
    rpc(`<edit-config><target><${target}/></target>${options}<config>${config}</config></edit-config>`);
  return {
    hello,
    channel,
    next,
    raw,
    rpc,
    edit,
    setMtu: (mtu: number, target?: string, options?: string) => edit(eth("eth0", `<mtu>${mtu}</mtu>`), target, options),
    lock: (target: string) => rpc(`<lock><target><${target}/></target></lock>`),
    unlock: (target: string) => rpc(`<unlock><target><${target}/></target></unlock>`),
    commitPersistent: () => rpc("<commit><confirmed/><persist>p</persist></commit>"),
    confirm: (id = "p") => rpc(`<commit><persist-id>${id}</persist-id></commit>`),
  };
}

export function eth(name: string, body = "", operation = "merge") {
  const entry = `<interface xmlns:nc="${BASE}" nc:operation="${operation}"><name>${name}</name>${body}</interface>`;
  return `<interfaces xmlns="urn:ietf:params:xml:ns:yang:ietf-interfaces">${entry}</interfaces>`;
}
