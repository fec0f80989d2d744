import type { AuthContext } from "ssh2";
import { afterEach, expect, it, vi } from "vitest";
import { IDLE_MS, MAX_IDLE_PER_DEVICE, MAX_LOGINS, type LoginEvent } from "../../lib/devices/pool.js";
import { sshPeer } from "./ssh-peer.js";

const anyone = (context: AuthContext) => context.accept();
const patiently = { timeout: 20_000 };

afterEach(() => void vi.useRealTimers());

it("lends a session to one caller at a time, and reports each login", async () => {
  const events: LoginEvent[] = [];
  const { pool, device } = await sshPeer(anyone, { onLogin: (event) => events.push(event) });
  const first = await pool.acquire(device);
  pool.release(first);
  pool.release(first);
  const sessions = [await pool.login(device), await pool.acquire(device), await pool.acquire(device)];
  expect(sessions.map((session) => session === first)).toEqual([false, true, false]);
  await expect(pool.acquire({ ...device, username: undefined })).rejects.toMatchObject({ kind: "login" });
  const ok = { device: "r1", ok: true };
  expect(events).toEqual([ok, ok, ok, { device: "r1", ok: false, message: expect.stringContaining("Set username") }]);
});

it("closes an idle session whose settings have changed", async () => {
  const { pool, device } = await sshPeer(anyone);
  const old = await pool.acquire(device);
  pool.release(old);
  expect((await pool.acquire({ ...device, username: "other" })) === old).toBe(false);
  await vi.waitUntil(() => !old.open, patiently);
});

it("closes a session that comes back with a lock", async () => {
  const { pool, device } = await sshPeer(anyone);
  const session = await pool.acquire(device);
  await session.lock("candidate");
  pool.release(session);
  expect((await pool.acquire(device)) === session).toBe(false);
  await vi.waitUntil(() => !session.open, patiently);
});

it("keeps few idle sessions, and not for long", async () => {
  const { pool, device } = await sshPeer(anyone);
  const sessions = await Promise.all([1, 2, 3, 4].map(() => pool.acquire(device)));
  const open = () => sessions.filter((session) => session.open).length;
  vi.useFakeTimers({ toFake: ["setTimeout"], shouldClearNativeTimers: true });
  for (const session of sessions) pool.release(session);
  await vi.waitUntil(() => open() === MAX_IDLE_PER_DEVICE, patiently);
  vi.advanceTimersByTime(IDLE_MS);
  await vi.waitUntil(() => open() === 0, patiently);
});

it.each(["destroy", "pause"] as const)("notices a dead idle session (%s), and logs in again", async (fault) => {
  const { pool, device, sockets } = await sshPeer(anyone);
  const watched = { ...device, keepalive: 0.1 };
  const dead = await pool.acquire(watched);
  pool.release(dead);
  sockets[0]![fault]();
  await vi.waitUntil(() => !dead.open, patiently);
  await expect((await pool.acquire(watched)).discardChanges()).resolves.toBeUndefined();
});

it("caps the logins at once", async () => {
  const waiting: AuthContext[] = [];
  let holding = true;
  const { pool, device, sockets } = await sshPeer((context) => (holding ? waiting.push(context) : context.accept()));
  const sessions = Promise.all(Array.from({ length: MAX_LOGINS + 5 }, () => pool.login(device)));
  await vi.waitUntil(() => waiting.length >= MAX_LOGINS, patiently);
  expect([sockets.length, sockets.filter(({ bytesRead }) => bytesRead > 0).length]).toEqual([
    MAX_LOGINS + 5,
    MAX_LOGINS,
  ]);
  holding = false;
  waiting.forEach(anyone);
  expect((await sessions).every(({ open }) => open)).toBe(true);
});

it("gives up on a login that does not finish", async () => {
  const { pool, device } = await sshPeer(() => {});
  await expect(pool.login({ ...device, connect_timeout: 0.3 })).rejects.toMatchObject({
    kind: "unreachable",
    message: expect.stringContaining("0.3 s"),
  });
});

it("closes every session, and one whose login is under way", async () => {
  const { pool, device, sockets } = await sshPeer(anyone);
  const inUse = await pool.acquire(device);
  const late = pool.login(device).catch((error) => error.message);
  await vi.waitUntil(() => sockets.length === 2, { interval: 1 });
  await pool.close();
  expect(inUse.open).toBe(false);
  await late;
  await vi.waitUntil(() => sockets.every(({ destroyed }) => destroyed), patiently);
  await expect(pool.acquire(device)).rejects.toThrow(/shutting down/);
});
