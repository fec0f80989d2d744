// What one small change costs on the wire, on a small configuration and on a large one.
import { once } from "node:events";
import { appendFileSync, readFileSync } from "node:fs";
import { type AddressInfo, connect, createServer } from "node:net";
import { manyInterfaces } from "./fleet.js";
import { medianOf, ms, row } from "./measure.js";
import { describeEth0, type Stand } from "./stand.js";

async function measure(stand: Stand, interfaces: number): Promise<{ bytes: number; time: number }> {
  const [device] = Object.values((await stand.startLab({ count: 1, config: manyInterfaces(interfaces) })).inventory);
  if (!device) throw new Error("The lab has no device");
  let bytes = 0;
  const relay = createServer({ noDelay: true }, (client) => {
    const server = connect({ host: device.host, port: device.port, noDelay: true }).on(
      "data",
      (data) => (bytes += data.length),
    );
    client
      .on("error", () => server.destroy())
      .pipe(server)
      .on("error", () => client.destroy())
      .pipe(client);
  }).listen(0, "127.0.0.1");
  await once(relay, "listening");
  relay.unref();
  const { port } = relay.address() as AddressInfo;
  appendFileSync(
    device.known_hosts,
    readFileSync(device.known_hosts, "utf8").replace(`]:${device.port} `, `]:${port} `),
  );
  stand.configure({ r1: { ...device, port } });
  const time = await medianOf(5, () => stand.execute(describeEth0("r1")), { warmUp: 10, before: () => (bytes = 0) });
  return { bytes, time };
}

export async function narrow(stand: Stand): Promise<void> {
  const [small, large] = [await measure(stand, 10), await measure(stand, 10_000)];
  // SSH pads each packet, and the values and message ids differ in length.
  const target = { text: "goal the same bytes", met: Math.abs(large.bytes / small.bytes - 1) < 0.05 };
  row(
    "one leaf among 10,000 interfaces",
    `${large.bytes} bytes read, ${ms(large.time)}`,
    `among 10: ${small.bytes} bytes, ${ms(small.time)}`,
    target,
  );
}
