// Each kind of work at one size and at ten times that. Nothing may grow faster than its work.
import { join } from "node:path";
import type { Store } from "../lib/store/store.js";
import { manyInterfaces } from "./fleet.js";
import { atMost, medianOf, ms, row, timed } from "./measure.js";
import { built, describeEth0, iface, type Stand } from "./stand.js";

type Figures = Record<string, number>;

/** Ten times the work may take a little more than ten times as long: caches and the collector see to that. */
function compare(what: string, small: Figures, large: Figures, most = 13): void {
  for (const [work, time] of Object.entries(large))
    row(
      `${work}, ${what}`,
      ms(time),
      `a tenth of that: ${ms(small[work] ?? NaN)}`,
      atMost(time / (small[work] ?? NaN), most),
    );
}

async function readAllPages(stand: Stand, operationIr: object): Promise<void> {
  const first = await stand.execute(operationIr);
  for (let page = first; page.next_cursor;)
    page = await stand.call("get_transaction", { transaction_id: first.transaction_id, cursor: page.next_cursor });
}

async function requestsOf(stand: Stand, size: number): Promise<Figures> {
  stand.configure((await stand.startLab({ count: 1, config: manyInterfaces(size) })).inventory);
  await stand.execute(describeEth0("r1"));
  const each = (operation: string, name: string, values?: object): object[] =>
    Array.from({ length: size }, (_, index) => ({ operation, target: iface(`${name}${index}`), values }));
  const updates = each("update", "eth", { mtu: 9000 });
  let applied: Record<string, unknown> = {};
  return {
    validate: await timed(() => stand.call("validate_operation_ir", { operation_ir: updates })),
    "dry run": await timed(() => stand.call("dry_run_operation_ir", { operation_ir: updates })),
    update: await timed(async () => (applied = await stand.execute(updates))),
    "`naim show`": await timed(() => stand.naim("show", String(applied.transaction_id))),
    "`naim undo`": await timed(() => stand.naim("undo", String(applied.transaction_id), "--yes")),
    "read, every page": await timed(() =>
      readAllPages(stand, { operation: "get", target: "/ietf-interfaces:interfaces" }),
    ),
    create: await timed(() => stand.execute(each("create", "new", { description: "new" }))),
    "delete with `naim run`": await timed(() => stand.naim("run", stand.write("delete.json", each("delete", "new")))),
  };
}

export async function requests(stand: Stand): Promise<void> {
  await requestsOf(stand, 300);
  compare("10,000 interfaces", await requestsOf(stand, 1000), await requestsOf(stand, 10_000));
}

/** Copies of a real transaction, through the store's own methods. */
async function copy({ transactions, units, audit }: Store, id: string, from: number, to: number): Promise<void> {
  const original = await transactions.find("id", id);
  const [order, plan, report, entries] = await Promise.all([
    transactions.order(id),
    transactions.plan(id),
    transactions.report(id),
    units.entries(id),
  ]);
  if (!original || !order || !plan || !report) throw new Error(`${id} is not in the store`);
  const one = async (key: string): Promise<void> => {
    await transactions.submit({ key, id: key, order, state: original.state, expiresAt: undefined });
    await Promise.all([
      transactions.savePlan(
        key,
        plan,
        entries.map(({ unit }) => unit),
        original.state,
      ),
      ...entries.map(({ unit, journal }) => units.record(key, unit.id, 0, journal)),
      transactions.finish(key, report),
      audit.append({ kind: "report", transaction_id: key, details: report }),
    ]);
  };
  for (let first = from; first < to; first += 500)
    await Promise.all(Array.from({ length: 500 }, (_, index) => one(`copy-${first + index}`)));
}

export async function store(stand: Stand): Promise<void> {
  stand.configure((await stand.startLab({ count: 1 })).inventory);
  const id = String((await stand.execute(describeEth0("r1"))).transaction_id);
  const opened = await (
    await built<typeof import("../lib/store/store.js")>("lib/store/store.js")
  ).openStore(join(stand.dir, "state"));
  stand.defer(() => opened.close());
  const command = (...args: string[]): Promise<number> => medianOf(3, () => stand.naim(...args));
  const at = async (from: number, to: number): Promise<[Figures, Figures]> => {
    await copy(opened, id, from, to);
    const lookUps = {
      "a change": await medianOf(15, () => stand.execute(describeEth0("r1")), { warmUp: 10 }),
      "the recent ones, MCP": await medianOf(15, () => stand.call("get_transaction", {})),
      "`naim list`": await command("list"),
      "`naim show`": await command("show", id),
      "`naim history`": await command("history", "r1"),
      "`naim audit --transaction`": await command("audit", "--transaction", id),
    };
    return [lookUps, { "`naim audit verify`": await timed(() => stand.naim("audit", "verify")) }];
  };
  const [small, large] = [await at(0, 10_000), await at(10_000, 100_000)];
  compare("100,000 transactions", small[0], large[0], 2);
  compare("100,000 transactions", small[1], large[1]);
}
