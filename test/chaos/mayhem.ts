// Faults at any step of the protocol, and blows to naim's own processes in the middle of a write.
import { setTimeout as sleep } from "node:timers/promises";
import type { LabDevice } from "../../lab/device.js";
import type { FaultAction, Request } from "../../lab/faults.js";
import { PROFILES, REMOTE } from "./fleet.js";
import type { Blow, Product } from "./product.js";
import type { Random } from "./random.js";

const OUTAGE_MS = 16_000;
const WRITES = ["edit-config", "commit", "confirm", "cancel-commit", "copy-config"];
const REFUSABLE = [...WRITES, "lock", "unlock", "discard-changes", "get-config", "reset-counters"];
const TURNING_POINTS = [...WRITES, "reset-counters"];

export interface Incident {
  what: string;
  /** Absent if it struck naim itself. */
  device?: string;
  from: number;
  until: number;
  /** "passing": the change must complete. "fatal": it may be undone. "lasting": the undo may be impossible too. */
  gravity: "passing" | "fatal" | "lasting";
}

export class Mayhem {
  readonly incidents: Incident[] = [];
  /** These strike at the next write, one at a time. */
  readonly due: (Blow | "outage")[] = [];
  #healing: Promise<unknown> | undefined;

  constructor(
    private readonly random: Random,
    private readonly product: Product,
    private readonly rate: number,
  ) {}

  note(what: string, gravity: Incident["gravity"], device?: string, ms = 0) {
    const incident = { what, gravity, device, from: Date.now(), until: Date.now() + ms };
    this.incidents.push(incident);
    return incident;
  }

  arm(device: LabDevice) {
    for (const when of ["before", "after"] as const)
      device.inject({ on: () => true, when, times: Infinity, do: (request) => this.#roll(device, request, when) });
  }

  async healed() {
    await this.#healing;
  }

  #roll(device: LabDevice, request: Request, when: string): FaultAction | undefined {
    const isTurning = TURNING_POINTS.includes(request.name);
    if (isTurning && when === "after" && !this.#healing) this.#deal(device, request);
    if (!this.random.chance(isTurning ? 3 * this.rate : this.rate)) return undefined;
    const action = this.random.one(choicesFor(device, request, when));
    const isFatal =
      action === "refuse" || action === "ok-but-ignore" || (action === "reboot" && PROFILES[device.name]!.startup);
    this.note(`${action} ${when} ${request.name}`, isFatal ? "fatal" : "passing", device.name);
    if (action !== "timer") return action;
    device.expireCommit();
    return "drop";
  }

  #deal(device: LabDevice, { name }: Request) {
    const [blow] = this.due;
    if (!blow || (blow === "outage" && !REMOTE.includes(device.name))) return;
    this.due.shift();
    if (blow === "outage") {
      this.note(`outage after ${name}`, "lasting", device.name, OUTAGE_MS);
      device.goOffline();
      this.#healing = sleep(OUTAGE_MS).then(() => device.goOnline());
    } else {
      const incidents = [this.note(`${blow} after ${name}`, "passing", undefined, Infinity)];
      // Where sessions are not listed, nothing can take the lock from a frozen worker.
      const blind = Object.keys(PROFILES).filter((each) => PROFILES[each]!.monitoring === false);
      if (/freeze.*worker/.test(blow)) incidents.push(...blind.map((each) => this.note("", "lasting", each, Infinity)));
      this.#healing = this.product.strike(blow).then(() => incidents.forEach((each) => (each.until = Date.now())));
    }
    void this.#healing.then(() => (this.#healing = undefined));
  }
}

/** Leaves out what no client can find out or put right: docs/guarantees.md lists that. */
function choicesFor(device: LabDevice, { name, session }: Request, when: string): (FaultAction | "timer")[] {
  const { monitoring, confirmedCommit } = PROFILES[device.name]!;
  if (session === 0 || name === "hello") return ["drop"];
  const choices: (FaultAction | "timer")[] = ["drop", "drop", "drop", "reboot", "reboot"];
  if (monitoring !== false) choices.push("half-open", "half-open");
  if (TURNING_POINTS.includes(name) && when === "after") choices.push("hang");
  if (device.pending) choices.push("timer");
  if (REFUSABLE.includes(name) && (when === "before" || WRITES.includes(name))) choices.push("refuse", "refuse");
  if (WRITES.includes(name) && when === "before" && !(name === "confirm" && confirmedCommit === "1.0"))
    choices.push("ok-but-ignore", "ok-but-ignore", "ok-but-ignore");
  return choices;
}
