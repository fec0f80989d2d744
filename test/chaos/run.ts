// A chaos run: clients send random transactions over MCP to shared devices, while things go wrong.
// The seed fixes each transaction's draws and the order of the dice; which request meets which die is up to timing.
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import type { Report } from "../../lib/ir/report/report.js";
import { openStore } from "../../lib/store/store.js";
import { Rig } from "../support/rig.js";
import { Checker } from "./checker.js";
import { firstConfig, PROFILES } from "./fleet.js";
import { Mayhem } from "./mayhem.js";
import { Operator } from "./operator.js";
import { type Mutation, Product } from "./product.js";
import { Random } from "./random.js";
import { makeWork, type Work } from "./work.js";

const CLIENTS = Array.from({ length: 12 }, (_, index) => `client${index}`);
const SAGA = { confirm_timeout: 20, lock_wait: 5, connect_wait: 3, recovery_wait: 5, batch: 2 };
const YANG = fileURLToPath(new URL("../../lab/yang", import.meta.url));
const STUCK_MS = 300_000;

export interface Options {
  seed: string;
  transactions: number;
  /** The chance of a fault before, and again after, each request. */
  rate: number;
  /** Spread evenly over the run. */
  blows: Mayhem["due"];
  workers: 1 | 2;
  /** With one, the run ends at the first violation. */
  mutation?: Mutation;
  onProgress?: (line: string) => void;
}

class Chaos {
  readonly statuses: Record<string, number> = {};
  readonly checker: Checker;
  readonly mayhem: Mayhem;
  readonly operator: Operator;
  readonly #running = new Set<Work>();
  #started = 0;

  constructor(
    private readonly rig: Rig,
    private readonly product: Product,
    private readonly options: Options,
  ) {
    this.checker = new Checker(rig.lab!.devices, options.onProgress);
    this.mayhem = new Mayhem(new Random(`${options.seed}/faults`), product, options.rate);
    this.operator = new Operator(new Random(`${options.seed}/operator`), (text) => this.checker.complain(text));
  }

  /** Waits for the end, and answers where the transaction waits for a person. A refusal means that it has moved on. */
  async #follow(work: Work, report: Report, random: Random) {
    const { id } = work;
    for (const since = Date.now(); ["running", "awaiting_approval"].includes(report.status);) {
      if (Date.now() - since > STUCK_MS) throw new Error(`${id} is stuck: ${report.summary}`);
      if (report.status === "awaiting_approval") {
        const giveUp = random.chance(report.errors.length > 0 ? 0.5 : 0.1);
        work.cancelled ||= giveUp;
        await this.product.operator[giveUp ? "cancel" : "approve"](id, { seconds: 0 }).catch(() => sleep(200));
      }
      report = await this.product.call("get_transaction", { transaction_id: id, wait_seconds: 20 });
    }
    return this.product.operator.report(id);
  }

  async #resolve({ id, devices }: Work) {
    const isAway = () => this.#incidents(devices, Date.now()).some(({ gravity }) => gravity === "lasting");
    let report: Report;
    do {
      while (isAway()) await sleep(200);
      const since = Date.now();
      report = await this.product.operator.resolve(id, "retry").catch(() => this.product.operator.report(id, {}));
      if (!this.#incidents(devices, since).some(({ gravity }) => gravity === "lasting")) break;
    } while (report.status === "needs_attention");
    return report;
  }

  #incidents(devices: readonly string[], since: number) {
    return this.mayhem.incidents.filter(({ device, until }) => until >= since && (!device || devices.includes(device)));
  }

  async #transact(client: string, number: number) {
    const { devices } = this.rig.lab!;
    const random = new Random(`${this.options.seed}/${number}`);
    const work = makeWork(random, `chaos-${number}`, client, (name) => this.checker.read(name, client));
    const since = Date.now();
    this.#running.add(work);
    const rival = random.chance(0.08)
      ? setInterval(() => this.operator.contest(work, devices[work.devices[0]!]!), 5)
      : undefined;
    work.cancelled = random.chance(0.08);
    let report = await this.product.call("execute_operation_ir", {
      operation_ir: work.request,
      wait_seconds: work.cancelled ? 0 : 20,
    });
    if (work.cancelled)
      await sleep(random.below(1000)).then(() => this.product.operator.cancel(work.id, { seconds: 0 }).catch(() => {}));
    report = await this.#follow(work, report, random);
    clearInterval(rival);
    this.statuses[report.status] = (this.statuses[report.status] ?? 0) + 1;
    // A fault may show only when a session that it has broken is next used.
    this.checker.judge(work, report, this.#incidents(work.devices, since - 1000));
    this.checker.settle(work, report.status === "needs_attention" ? await this.#resolve(work) : report);
    this.#running.delete(work);
    for (const name of work.devices) {
      const isInUse =
        this.operator.at.has(devices[name]!) || [...this.#running].some((other) => other.devices.includes(name));
      // On a device that lists no sessions, another worker's lock takes a moment to go.
      if (!isInUse && PROFILES[name]!.monitoring !== false) this.checker.expectIdle(devices[name]!, work.id);
    }
  }

  async #serve(client: string) {
    const { transactions, blows, mutation, onProgress } = this.options;
    const gap = Math.floor(transactions / (blows.length + 1));
    while (this.#started < transactions && !(mutation && this.checker.violations.length > 0)) {
      const number = ++this.#started;
      if (number % gap === 0) this.mayhem.due.push(...blows.slice(number / gap - 1, number / gap));
      if (number % 100 === 0)
        onProgress?.(`${number} transactions, ${this.faults} faults, ${this.checker.violations.length} violations`);
      await this.#transact(client, number);
    }
  }

  get faults() {
    return this.mayhem.incidents.filter(({ what }) => what).length;
  }

  async run() {
    const devices = Object.values(this.rig.lab!.devices);
    const rounds = new Random(`${this.options.seed}/rounds`);
    for (const device of devices) this.mayhem.arm(device);
    const visits = setInterval(() => void this.operator.visit(rounds.one(devices)), 100);
    const ends = await Promise.allSettled(CLIENTS.map((client) => this.#serve(client)));
    clearInterval(visits);
    for (const end of ends) if (end.status === "rejected") this.checker.complain(String(end.reason));
    await Promise.all([this.mayhem.healed(), sleep(3000)]);
    for (const device of devices) this.operator.checkNote(device);
    const store = await openStore(this.rig.config().state);
    this.checker.close(await store.leases.all());
    await store.close();
  }
}

export async function runChaos(options: Options) {
  const rig = new Rig();
  const product = new Product(rig, options.mutation);
  try {
    await rig.freshLab({ names: Object.keys(PROFILES), profiles: PROFILES, config: firstConfig(CLIENTS) });
    const settingsOf = (name: string) => ({
      rpc_timeout: 4,
      ...(PROFILES[name]!.personality === "netconfd" && { profile: "netconfd" }),
      ...(PROFILES[name]!.monitoring === false && { yang_dir: YANG }),
    });
    const inventory = Object.entries(rig.lab!.inventory).map(([name, entry]) => [
      name,
      { ...entry, ...settingsOf(name) },
    ]);
    rig.configure(Object.fromEntries(inventory), { saga: SAGA });
    await product.start(options.workers);
    const chaos = new Chaos(rig, product, options);
    const { violations } = chaos.checker;
    await chaos.run();
    const blows = chaos.mayhem.incidents.filter(({ device }) => !device).length;
    return { violations, faults: chaos.faults, blows, operatorEdits: chaos.operator.edits, statuses: chaos.statuses };
  } finally {
    await product.close();
    await rig.close();
  }
}
