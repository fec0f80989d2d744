// Simulated devices, for what needs many of them, a slow link or a large configuration.
import { atMost, medianOf, memoryOf, ms, row } from "./measure.js";
import { describeEth0, type Stand } from "./stand.js";

const ROUND_TRIP_MS = 50;
/** Read; lock, read, edit, commit, read back; confirm, read back, unlock. The saga's further checks come on top. */
const BARE_ROUND_TRIPS = 9;

export async function fleet(stand: Stand): Promise<void> {
  const lab = await stand.startLab({ count: 1000 });
  const names = Object.keys(lab.devices);
  stand.configure(lab.inventory);
  await stand.naim("device", "sync");
  const change = (count: number): Promise<number> =>
    medianOf(5, () => stand.execute(describeEth0(names.slice(0, count))), { warmUp: 2 });
  const [hundred, thousand] = [await change(100), await change(1000)];
  row("1,000 lab devices", ms(thousand), `100: ${ms(hundred)}`, atMost(thousand / hundred, 15));
  const peak = memoryOf((await stand.engine()).worker.pid, "VmHWM");
  row("the worker's peak memory in that", `${peak} MiB`, "", { text: "goal under 1,024 MiB", met: peak < 1024 });

  for (const name of names.slice(0, 50)) lab.devices[name]?.setLatency(ROUND_TRIP_MS);
  const distant = await change(50);
  const log = lab.devices[names[0] ?? ""]?.log ?? [];
  log.length = 0;
  await stand.execute(describeEth0(names.slice(0, 50)));
  for (const trips of [log.length, BARE_ROUND_TRIPS]) {
    const floor = trips * ROUND_TRIP_MS;
    const what = trips === BARE_ROUND_TRIPS ? "of a bare change" : "that the saga makes";
    row(
      "50 lab devices behind a 50 ms round trip",
      ms(distant),
      `the ${trips} round trips ${what}: ${ms(floor)}`,
      atMost(distant / floor, 1.5),
    );
  }
}

export function manyInterfaces(count: number): {
  "ietf-interfaces:interfaces": { interface: { name: string; mtu: number }[] };
} {
  return {
    "ietf-interfaces:interfaces": {
      interface: Array.from({ length: count }, (_, index) => ({ name: `eth${index}`, mtu: 1500 })),
    },
  };
}
