// Judges reports by the devices' own data and logs. It uses none of naim's diff, journal or driver.
import { isDeepStrictEqual } from "node:util";
import type { LabDevice } from "../../lab/device.js";
import type { Report } from "../../lib/ir/report/report.js";
import { COUNTER, COUNTER_START, type Holding, holdingOf, PROFILES } from "./fleet.js";
import type { Incident } from "./mayhem.js";
import { isIdle } from "./operator.js";
import type { Work } from "./work.js";

const isSent = (work: Work, { log }: LabDevice) => log.some(({ xml }) => xml.includes(`>${work.id}</`));
const runsOf = (work: Work, { invocations }: LabDevice) =>
  invocations.filter(({ input }) => input.reason === work.id).length;

/** A new password may have any hash but the old one. */
function isAs(actual: Holding, wanted: Holding, old?: Holding) {
  const [stored, written] = [actual.user?.password, wanted.user?.password];
  const isNew = written?.startsWith("pw-") && stored && stored !== old?.user?.password;
  return isDeepStrictEqual(isNew ? { ...actual, user: { ...actual.user, password: written } } : actual, wanted);
}

export class Checker {
  readonly violations: string[] = [];
  /** By device and client, what the last verdict found. */
  readonly #settled = new Map<LabDevice, Map<string, Holding>>();
  readonly #done: { work: Work; succeeded: boolean }[] = [];

  constructor(
    private readonly devices: Record<string, LabDevice>,
    private readonly show?: (text: string) => void,
  ) {}

  complain(text: string) {
    this.violations.push(text);
    this.show?.(text);
  }

  /** Also finds what has changed since the client's last transaction, such as by a timer that still ran. */
  read(name: string, client: string) {
    const device = this.devices[name]!;
    const [now, then] = [holdingOf(device, client), this.#settled.get(device)?.get(client)];
    if (then && !isDeepStrictEqual(now, then)) this.complain(`${name}: the data of ${client} changed by itself`);
    return now;
  }

  /** The datastores that do not have what the status says. */
  #wrong(work: Work, { status }: Report, name: string) {
    const wanted = (status === "success" ? work.after : work.before)[name]!;
    return (PROFILES[name]!.startup ? (["running", "startup"] as const) : (["running"] as const)).flatMap(
      (datastore) => {
        const actual = holdingOf(this.devices[name]!, work.client, datastore);
        return isAs(actual, wanted, work.before[name])
          ? []
          : `${name} has ${JSON.stringify(actual)} in ${datastore}, not ${JSON.stringify(wanted)}`;
      },
    );
  }

  /** For the first report: it is true, and no worse than the incidents can explain. */
  judge(work: Work, report: Report, incidents: readonly Incident[]) {
    const faults: string[] = [];
    const named = new Set(report.left?.flatMap(({ devices }) => devices));
    for (const name of work.devices) {
      const device = this.devices[name]!;
      if (!named.has(name)) faults.push(...this.#wrong(work, report, name));
      if (runsOf(work, device) > 0 && report.status !== "success" && !named.has(name))
        faults.push(`${name} ran the action, and the report does not say so`);
    }
    for (const { devices, path, reason } of report.left ?? []) {
      for (const name of devices) {
        const near = incidents.filter(({ device = name }) => device === name);
        const isExcused = path?.endsWith("reset-counters")
          ? isSent(work, this.devices[name]!) || near.length > 0
          : near.some(({ gravity }) => gravity === "lasting") ||
            (work.contested.includes(name) && path?.endsWith("description"));
        if (!isExcused) faults.push(`${name} needs attention though it could be recovered: ${path}: ${reason}`);
      }
    }
    // Several passing faults can use up the time for retries, and a request that hangs takes most of it.
    const mayFail =
      work.doomed ||
      work.cancelled ||
      work.contested.length > 0 ||
      incidents.length > (incidents.some(({ what }) => what.startsWith("hang")) ? 1 : 2) ||
      incidents.some(({ gravity }) => gravity !== "passing") ||
      (work.calls.length > 0 && incidents.length > 0);
    if (report.status !== "success" && !mayFail) faults.push("it did not roll forward");
    if (report.status === "success" && work.doomed) faults.push("it succeeded in spite of its check");
    if (report.errors.some(({ error_type }) => error_type === "internal_error")) faults.push("naim itself failed");
    const story = JSON.stringify({
      ...report,
      details: undefined,
      incidents: incidents.map(({ what, device }) => `${device ?? "naim"}: ${what}`),
    });
    if (faults.length > 0) this.complain(`${work.id}: ${faults.join("; ")}\n${story}`);
  }

  /** For the last report, after any `resolve`: the change is wholly there or wholly absent. */
  settle(work: Work, report: Report) {
    for (const name of work.devices) {
      const device = this.devices[name]!;
      for (const wrong of this.#wrong(work, report, name))
        this.complain(`${work.id} ended as ${report.status}, but ${wrong}`);
      this.#settled.set(
        device,
        (this.#settled.get(device) ?? new Map()).set(work.client, holdingOf(device, work.client)),
      );
    }
    this.#done.push({ work, succeeded: report.status === "success" });
  }

  expectIdle(device: LabDevice, after: string) {
    const { name, locks, dirty, pending } = device;
    if (!isIdle(device)) this.complain(`after ${after}, ${name} has ${JSON.stringify({ locks, dirty, pending })}`);
  }

  /** Once everything has finished. */
  close(leases: readonly object[]) {
    if (leases.length > 0) this.complain(`leases are left: ${JSON.stringify(leases)}`);
    for (const [name, device] of Object.entries(this.devices)) {
      this.expectIdle(device, "the run");
      for (const client of this.#settled.get(device)?.keys() ?? []) this.read(name, client);
      const added = this.#done.filter(({ work, succeeded }) => succeeded && work.counts.includes(name)).length;
      const counted = Number(device.get(COUNTER)) - COUNTER_START;
      if (counted !== added) this.complain(`${name} counts ${counted} after ${added} additions`);
    }
    for (const { work, succeeded } of this.#done) {
      for (const name of work.calls) {
        const runs = runsOf(work, this.devices[name]!);
        if (runs > 1 || (succeeded && runs === 0)) this.complain(`${work.id}: ${name} ran the action ${runs} times`);
      }
    }
  }
}
