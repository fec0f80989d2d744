// YANG: importing it, checking data against it, and serving views of it. The sets are the user's own folders.
import { cpSync, existsSync, mkdirSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { atLeast, atMost, median, medianOf, ms, row, run, timed, under } from "./measure.js";
import type { Stand } from "./stand.js";

const IETF = "/usr/share/yuma/modules/ietf";
const MODULES = ["ietf-interfaces", "ietf-ip", "iana-if-type", "ietf-inet-types", "ietf-yang-types"];
const QUERIES = [
  "bgp neighbor hold time",
  "static route next hop",
  "interface description",
  "ntp server address",
  "lldp",
  "syslog host facility",
];

/** Takes turns, so that both meet the same load. */
async function race(ours: (round: number) => unknown, theirs: () => unknown): Promise<[number, number]> {
  const rounds: [number, number][] = [];
  for (let round = 0; round < 5; round++) rounds.push([await timed(() => ours(round)), await timed(theirs)]);
  return [median(rounds.map(([time]) => time)), median(rounds.map(([, time]) => time))];
}

export async function checkData(stand: Stand): Promise<void> {
  const [yang, documents] = [join(stand.dir, "yang"), join(stand.dir, "documents")];
  const files = MODULES.flatMap((name) => readdirSync(IETF).findLast((file) => file.startsWith(`${name}@`)) ?? []);
  mkdirSync(yang);
  for (const file of files) cpSync(join(IETF, file), join(yang, file));
  const entry = (_: unknown, index: number): object => ({
    name: `ge-${index >> 8}/0/${index & 255}`,
    description: `customer ${index}`,
    type: "iana-if-type:ethernetCsmacd",
    "ietf-ip:ipv4": {
      mtu: 1500 + (index % 7),
      address: [{ ip: `10.${index >> 16}.${(index >> 8) & 255}.${index & 255}`, "prefix-length": 31 }],
    },
  });
  const data = stand.write("data.json", {
    "ietf-interfaces:interfaces": { interface: Array.from({ length: 100_000 }, entry) },
  });
  await stand.naim("doc", "import", yang, "--out", documents);
  const [ours, theirs] = await race(
    () => stand.naim("doc", "check-data", documents, data),
    () =>
      run("yanglint", ["-Q", "-t", "config", "-p", yang, ...files.slice(0, 3).map((file) => join(yang, file)), data]),
  );
  row("validating 100,000 interfaces, whole process", ms(ours), `yanglint ${ms(theirs)}`, atLeast(theirs / ours, 2));
}

export async function imports(stand: Stand, folders: readonly string[]): Promise<void> {
  for (const folder of folders) {
    const library = `${folder}.library.json`;
    const modules = existsSync(library) ? ["-Y", library, "-l"] : readdirSync(folder).map((file) => join(folder, file));
    const [ours, theirs] = await race(
      (round) => stand.naim("doc", "import", folder, "--out", join(stand.dir, `${basename(folder)}${round}`)),
      () => run("yanglint", ["-Q", "-p", folder, ...modules]),
    );
    row(`first import of ${basename(folder)}`, ms(ours), `yanglint ${ms(theirs)}`, atMost(ours / theirs, 3));
  }
}

export async function views(stand: Stand, folders: readonly string[]): Promise<void> {
  for (const yangDir of folders) {
    stand.configure((await stand.startLab({ count: 1, yangDir })).inventory);
    await stand.naim("device", "sync");
    const context = async (args: object): Promise<string> =>
      JSON.stringify(await stand.call("get_context", { device: "r1", ...args }));
    const paths: string[] = [];
    for (const query of QUERIES)
      paths.push(
        ...Array.from((await context({ query })).matchAll(/naim:\/\/r1\/([\w:/.-]+)/g), ([, path = ""]) => path),
      );
    const examples: unknown[] = [];
    for (const path of paths)
      examples.push(
        ...Array.from(String(JSON.parse(await context({ path })).text).matchAll(/^\{"operation".*$/gm), ([text]) =>
          JSON.parse(text),
        ),
      );
    const inTurn = <T>(items: readonly T[], work: (item: T) => unknown): Promise<number> =>
      medianOf(60, (round) => work(items.at(round % items.length) as T), { warmUp: 60 });
    const figures = [
      [
        "validate_operation_ir",
        await inTurn(examples, (operation_ir) => stand.call("validate_operation_ir", { operation_ir })),
        5,
      ],
      ["a view", await inTurn(paths, (path) => context({ path })), 5],
      ["a search", await inTurn(QUERIES, (query) => context({ query })), 50],
    ] as const;
    for (const [work, time, goal] of figures)
      row(`${work} on ${basename(yangDir)}, MCP`, ms(time), "", under(time, goal));
  }
}
