// The one detached process per state folder that keeps the Temporal server and the worker running.
// Its arguments are the state folder, the temporal program and the Launch as JSON.
import { statSync } from "node:fs";
import { EngineFolder, type EngineRecord, RECORD_VERSION } from "./folder.js";
import { Keeper } from "./keeper.js";
import type { Launch } from "./launch.js";
import { tryLock } from "./lock.js";
import { appendLog } from "./log.js";
import { endpoints } from "./ports.js";
import { identify, terminate } from "./processes.js";
import { TemporalServer } from "./temporal-server.js";
import { WorkerProcess } from "./worker-process.js";

const [state = "", program = "", launchJson = ""] = process.argv.slice(2);
const launch = JSON.parse(launchJson) as Launch;
const folder = new EngineFolder(state);
const lockFile = folder.file("supervisor.lock");

// The children inherit this, so all that they create is private too.
process.umask(0o077);
const unlock = tryLock(lockFile) ?? process.exit(0);
const lockInode = statSync(lockFile).ino;

const before = folder.readRecord();
await Promise.all([terminate(before?.worker.process, 0), terminate(before?.temporal.process, 0)]);

const supervisor = identify(process.pid);
const server = new TemporalServer(program, launch, folder, before?.ports);
const workerProcess = new WorkerProcess(launch, folder.file("worker.log"), servingAddress, publish);
const temporal = new Keeper(server, temporalChanged, note);
const worker = new Keeper(workerProcess, publish, note);

let published = "";
let leaving = false;
let lastUse = folder.lastUse();
let idleSeconds = 0;

for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(signal, () => void leave(`it got ${signal}`));
process.on("uncaughtException", (error) => void leave(`of a fault: ${error.stack}`));
note(`The engine starts as process ${process.pid}, with ${program} and ${launch.config}`);
folder.writeRecord(record());
const clock = setInterval(tick, 1000);
await Promise.all([temporal.run(), worker.run()]);

function tick(): void {
  if (!ownsFolder()) return void leave("its state folder was deleted");
  temporal.tick();
  worker.tick();
  idleSeconds = wasUsed() || workerProcess.busy ? 0 : idleSeconds + 1;
  // Commands mark their use and then read the record. Announcing first and looking again means that none is missed.
  leaving = idleSeconds > launch.idle_timeout;
  publish();
  if (!leaving) return;
  if (!wasUsed()) return void leave("it was idle");
  leaving = false;
  idleSeconds = 0;
  publish();
}

function wasUsed(): boolean {
  const previous = lastUse;
  lastUse = folder.lastUse();
  return lastUse !== previous;
}

/** False also when a new folder has taken the place of ours: that has an engine of its own. */
function ownsFolder(): boolean {
  return statSync(lockFile, { throwIfNoEntry: false })?.ino === lockInode;
}

function servingAddress(): string | undefined {
  return temporal.record.ready && server.ports ? endpoints(server.ports).address : undefined;
}

function temporalChanged(): void {
  const address = servingAddress();
  if (address && address !== workerProcess.address) worker.kill("Temporal moved to another port");
  publish();
}

function record(): EngineRecord {
  return {
    version: RECORD_VERSION,
    supervisor,
    launch,
    variables: Object.keys(process.env),
    ports: server.ports,
    temporal: temporal.record,
    worker: worker.record,
    doorbell: workerProcess.doorbell,
    busy: workerProcess.busy,
    leaving,
  };
}

function publish(): void {
  const current = record();
  const text = JSON.stringify(current);
  try {
    if (text !== published && ownsFolder()) folder.writeRecord(current);
    published = text;
  } catch (error) {
    note(`The record cannot be written, and is tried again in a second: ${(error as Error).message}`);
  }
}

function note(line: string): void {
  appendLog(folder.file("supervisor.log"), `${new Date().toISOString()} ${line}\n`);
}

async function leave(reason: string): Promise<void> {
  note(`The engine leaves because ${reason}`);
  clearInterval(clock);
  leaving = true;
  publish();
  await worker.stop();
  await temporal.stop();
  unlock();
  process.exit(0);
}
