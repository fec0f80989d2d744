// A person at the devices' consoles, who respects locks and pending commits and expects to lose nothing.
import { setTimeout as sleep } from "node:timers/promises";
import type { LabDevice } from "../../lab/device.js";
import { iface } from "../support/rig.js";
import { pathsOf, PROFILES } from "./fleet.js";
import type { Random } from "./random.js";
import type { Work } from "./work.js";

const NOTE = `${iface("eth1")}/description`;
const DRAFT = "/naim-lab:system/location";
const BUSY_MS = 200;

export const isIdle = ({ locks, dirty, pending }: LabDevice) => Object.keys(locks).length === 0 && !dirty && !pending;

const bootsOf = (device: LabDevice) => device.get("/naim-lab:system/boot-count", "operational");

function editAndSave(device: LabDevice, path: string, value: string) {
  device.set(path, value);
  if (PROFILES[device.name]!.startup) device.set(path, value, "startup");
}

export class Operator {
  /** The devices that the operator has locked, or has a draft on. */
  readonly at = new Set<LabDevice>();
  readonly #notes = new Map<LabDevice, string>();
  edits = 0;

  constructor(
    private readonly random: Random,
    private readonly complain: (text: string) => void,
  ) {}

  async visit(device: LabDevice) {
    if (!isIdle(device) || this.at.has(device)) return;
    this.checkNote(device);
    this.#notes.set(device, `note ${++this.edits}`);
    editAndSave(device, NOTE, this.#notes.get(device)!);
    const hasCandidate = PROFILES[device.name]!.candidate !== false;
    this.at.add(device);
    // Between a look at the candidate and an unlocked confirm, no client can protect a new draft.
    if (hasCandidate && this.random.chance(0.2) && device.log.at(-1)?.name !== "get-config") await this.#draft(device);
    else if (this.random.chance(0.2))
      await sleep(BUSY_MS, device.holdLock(hasCandidate ? "candidate" : "running")).then((release) => release());
    this.at.delete(device);
  }

  async #draft(device: LabDevice) {
    const boots = bootsOf(device);
    device.set(DRAFT, "draft", "candidate");
    await sleep(BUSY_MS);
    if (device.get(DRAFT)) this.complain(`${device.name}: the operator's draft was committed`);
    if (bootsOf(device) !== boots) return;
    if (!device.get(DRAFT, "candidate")) this.complain(`${device.name}: the operator's draft was discarded`);
    device.discardChanges();
  }

  checkNote(device: LabDevice) {
    if (device.get(NOTE) !== this.#notes.get(device)) this.complain(`${device.name}: the operator's edit is gone`);
  }

  /** Writes over a value that a running transaction has just set. That must stand, whatever becomes of the rest. */
  contest(work: Work, device: LabDevice) {
    const path = `${pathsOf(work.client).port}/description`;
    if (!isIdle(device) || !(device.get(path) as string | undefined)?.startsWith(`${work.id}/`)) return;
    editAndSave(device, path, `rival of ${work.id}`);
    for (const side of [work.before, work.after]) side[device.name]!.port.description = `rival of ${work.id}`;
    work.contested.push(device.name);
  }
}
