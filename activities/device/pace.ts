// Thousands of devices at once make each turn of the event loop so long that heartbeats are missed, and the retries
// then add to the load. So work starts only as fast as the worker keeps up. A device that waits holds nobody up.
import { setImmediate as nextTurn } from "node:timers/promises";

const STARTS_PER_TURN = 100;
const SLOW_TURN_MS = 50;

const waiting: (() => void)[] = [];
let room = STARTS_PER_TURN;

async function refill(): Promise<void> {
  while (room < STARTS_PER_TURN) {
    const began = performance.now();
    // Two, so that the time includes a whole round of replies.
    await nextTurn().then(() => nextTurn());
    if (performance.now() - began > SLOW_TURN_MS) continue;
    const admitted = waiting.splice(0, STARTS_PER_TURN);
    room = STARTS_PER_TURN - admitted.length;
    for (const start of admitted) start();
  }
}

export async function paced<T>(work: () => Promise<T>): Promise<T> {
  if (room === 0) await new Promise<void>((start) => waiting.push(start));
  else if (room-- === STARTS_PER_TURN) void refill();
  return work();
}
