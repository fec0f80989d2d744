// One safe change on real devices, beside ncclient doing the same on the same devices.
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { atLeast, medianOf, ms, row, run } from "./measure.js";
import { describeEth0, iface, type Stand } from "./stand.js";

const COUNT = 50;
const [STOCK, TUNED] = ["0.1", "0.001"];

async function startDevices(stand: Stand, dir: string): Promise<Record<string, object>> {
  const script = resolve("test/support/netconfd-lab");
  stand.defer(() => run(script, ["down", dir]));
  await run(script, ["up", dir, String(COUNT)]);
  const lines = readFileSync(join(dir, "devices"), "utf8")
    .trim()
    .split("\n")
    .map((line) => line.split(" "));
  return Object.fromEntries(
    lines.map(([name, host, port, username, key_file]) => [
      name,
      { host, port: Number(port), username, key_file, known_hosts: join(dir, "known_hosts") },
    ]),
  );
}

export async function netconfd(stand: Stand): Promise<void> {
  const dir = join(stand.dir, "netconfd");
  const inventory = await startDevices(stand, dir);
  const witness = (...args: string[]): Promise<string> => run(resolve("test/support/witness"), [dir, ...args]);
  const peer = async (count: number, tick: string, mode: string): Promise<number> =>
    Number(await witness("time", String(count), "7", tick, mode));
  await witness("seed");
  stand.configure(inventory);
  await stand.naim("device", "sync");

  const one = await medianOf(31, () => stand.execute(describeEth0("dev1")), { warmUp: 10 });
  const [stock, tuned] = [await peer(1, STOCK, "warm"), await peer(1, TUNED, "warm")];
  row(
    "1 netconfd, sessions open, MCP",
    ms(one),
    `ncclient: stock ${ms(stock)}, tuned ${ms(tuned)}`,
    atLeast(stock / one, 10),
  );
  const oneByCli = await medianOf(7, () => stand.naim("run", stand.write("one.json", describeEth0("dev1"))));
  row("the same with `naim run`, whole process", ms(oneByCli));

  const all = await medianOf(11, () => stand.execute(describeEth0("group:all")), { warmUp: 3 });
  const [stockAll, tunedAll] = [await peer(COUNT, STOCK, "warm"), await peer(COUNT, TUNED, "warm")];
  row(
    "50 netconfd, sessions open, MCP",
    ms(all),
    `ncclient: stock ${ms(stockAll)}, tuned ${ms(tunedAll)}`,
    atLeast(tunedAll / all, 2),
  );
  row(
    "the same with `naim run`, whole process",
    ms(await medianOf(5, () => stand.naim("run", stand.write("all.json", describeEth0("group:all"))))),
  );

  // A session serves only the settings that it was opened with.
  let timeout = 200;
  const dropSessions = (): void => stand.configure(inventory, { defaults: { rpc_timeout: timeout++ } });
  const cold = await medianOf(7, () => stand.execute(describeEth0("group:all")), { before: dropSessions });
  const coldPeer = await peer(COUNT, TUNED, "cold");
  row("50 netconfd, no session open", ms(cold), `tuned ncclient ${ms(coldPeer)}`, atLeast(coldPeer / cold, 1));

  // On more than ten devices this change would wait for a person.
  stand.configure(inventory, { approval: { policy: "none" } });
  const setMtu = (round: number): object => ({
    operation: "update",
    target: iface("eth0"),
    values: { ipv4: { mtu: 1400 + round } },
    context: { device: "group:all" },
  });
  const verified = await medianOf(7, (round) => stand.execute(setMtu(round)), { warmUp: 2 });
  const verifiedPeer = await peer(COUNT, TUNED, "verify");
  row(
    "50 netconfd, a change that needs a fresh login",
    ms(verified),
    `tuned ncclient ${ms(verifiedPeer)}`,
    atLeast(verifiedPeer / verified, 1),
  );
}
