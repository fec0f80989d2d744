import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { beforeEach, expect, it, onTestFinished } from "vitest";
import { useRig } from "../support/rig.js";

const rig = useRig();
const TOKEN = "0123456789abcdef";
beforeEach(() => writeFileSync(rig.file, "# mine\ninventory:\n  # none yet\n"));

async function serve(listener: RequestListener) {
  const server = createServer(listener).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

const device = (id: number, more = {}) => ({
  id,
  name: `edge${id}`,
  primary_ip: { address: `192.0.2.${id}/24` },
  site: { slug: "ams" },
  role: { slug: "router" },
  platform: null,
  tags: [],
  ...more,
});

/** Gives two devices a page, whatever is asked for. */
function netbox(devices: () => object[], next: string, urls: URL[] = []) {
  return serve((request, response) => {
    const url = new URL(request.url!, "http://netbox");
    const [all, offset] = [devices(), Number(url.searchParams.get("offset"))];
    urls.push(url);
    response.statusCode = request.headers.authorization === `Token ${TOKEN}` ? 200 : 403;
    response.end(
      JSON.stringify({
        count: all.length,
        next: offset + 2 < all.length ? next : null,
        results: all.slice(offset, offset + 2),
      }),
    );
  });
}

const importFrom = (source: string, token = TOKEN, ...more: string[]) =>
  rig.naim(["device", "import", source, ...more], { env: { NETBOX_TOKEN: token } });

it("reads every page of NetBox, and sends the token nowhere else", async () => {
  let strayRequests = 0;
  const other = await serve((_, response) => void response.end(String(strayRequests++)));
  const all = [device(1), device(2, { name: "a,b\n" }), device(3, { primary_ip: null }), device(4), device(5)];
  const urls: URL[] = [];
  const address = await netbox(() => all, `${other}/api/dcim/devices/?offset=2`, urls);
  const { stdout } = await importFrom(`${address}/netbox/`, TOKEN, "--filter", "role=router");
  expect(stdout.match(/^skipped/gm)).toHaveLength(2);
  expect(rig.config().groups.get("site-ams")).toEqual(["edge1", "edge4", "edge5"]);
  expect(rig.config().devices.get("edge4")?.host).toBe("192.0.2.4");
  expect(urls.map((url) => `${url.pathname} ${url.searchParams.get("role")}`)).toEqual(
    Array(3).fill("/netbox/api/dcim/devices/ router"),
  );

  all.pop();
  await importFrom(address);
  expect([...rig.config().devices.keys()]).toEqual(["edge1", "edge4"]);
  expect(readFileSync(rig.file, "utf8")).toBe("# mine\ninventory:\n  # none yet\n  - netbox.csv\n");

  const redirecting = await serve((_, response) => void response.writeHead(302, { location: other }).end());
  expect((await importFrom(redirecting)).stderr).toContain("Redirects are not followed");
  expect(strayRequests).toBe(0);
});

it("keeps the files as they were when an import fails", async () => {
  const all = [1, 2, 3, 4, 5, 6].map((id) => device(id));
  const shrinking = await netbox(() => (all.shift(), all), "more");
  expect((await importFrom(shrinking)).stderr).toContain("changed while they were read");
  expect((await importFrom(shrinking, "wrong")).stderr).toContain("Check the token");
  writeFileSync(join(rig.dir, "own.csv"), "name,port\nr1,none\n");
  expect((await importFrom(shrinking, TOKEN, "--out", join(rig.dir, "own.csv"))).stderr).toContain(
    "not written by this",
  );
  expect((await importFrom(join(rig.dir, "own.csv"))).stderr).toContain(
    "own.csv:2: devices.r1.port must be a whole number",
  );
  expect(readFileSync(rig.file, "utf8")).toBe("# mine\ninventory:\n  # none yet\n");
});

it("includes some groups of a file", async () => {
  writeFileSync(join(rig.dir, "hosts"), "[web]\nwww\n[routers]\nr[1:2]\n");
  expect((await importFrom(join(rig.dir, "hosts"), "", "--only", "routers")).code).toBe(0);
  expect([...rig.config().devices.keys()]).toEqual(["r1", "r2"]);
});
