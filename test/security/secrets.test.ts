import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { Client, Connection } from "@temporalio/client";
import { beforeAll, describe, expect, test } from "vitest";
import type { LabDevice } from "../../lab/device.js";
import { scrub } from "../../lib/ir/scrub.js";
import { describeEth0, iface, useRig } from "../support/rig.js";

const rig = useRig();
const agent = rig.client.as({ kind: "principal", name: "agent" });
const USER = "/naim-lab:system/user[name='ops']";
const [TYPED, STORED, MISPLACED] = ["Typed&<Planted>1", "Stored-Planted-2", "Misplaced-Planted-3"];
const results: unknown[] = [];
const run = async (operationIr: unknown) =>
  results[results.push(await agent.execute(operationIr)) - 1] as Awaited<ReturnType<typeof agent.execute>>;
const setPassword = (password: unknown, more = {}) => ({
  operation: "update",
  target: USER,
  values: { password },
  ...more,
});
const trail = async (...args: string[]) =>
  (await rig.naim(["audit", "--json", ...args])).stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
const stateFiles = () =>
  readdirSync(rig.config().state, { recursive: true, encoding: "utf8" }).map((name) => join(rig.config().state, name));

let r1: LabDevice;
const hashes: string[] = [];
const noteHash = () => hashes[hashes.push(r1.get(`${USER}/password`) as string) - 1];

beforeAll(async () => {
  [r1] = (await rig.freshLab({ count: 1 })) as [LabDevice];
  const { key_file: _, ...login } = rig.lab!.inventory.r1!;
  process.env.LAB_PASSWORD = rig.lab!.password;
  rig.configure({ r1: { ...login, password_env: "LAB_PASSWORD" } });
  r1.set(USER, { password: "Original-Planted-0" });
  await rig.client.sync([]);
});

describe("secrets", () => {
  test("an agent sets a password that it never sees, and an undo restores the old one", async () => {
    const original = noteHash();
    expect((await rig.naim(["secret", "set", "ops"], { input: `${STORED}\r\n` })).code).toBe(0);
    results.push(
      await agent.dryRun(setPassword({ $secret: "ops" })),
      await rig.client.dryRun(setPassword({ $secret: "ops" }), { wire: true }),
    );
    const { status, transaction_id } = await run(setPassword({ $secret: "ops" }));
    expect(status).toBe("success");
    expect(r1.log.some(({ xml }) => xml.includes(`>${STORED}<`))).toBe(true);
    expect(noteHash()).not.toBe(original);
    results.push(await agent.undo(transaction_id));
    expect(r1.get(`${USER}/password`)).toBe(original);
  });

  test("they cannot be copied, and guesses cannot be tested", async () => {
    const ref = { ref: `${USER}/password` };
    const requests = [
      describeEth0("r1", "", { values: { description: { $secret: "ops" } } }),
      describeEth0("r1", "", { values: { description: { $expr: ref } } }),
      describeEth0("r1", "x", { precondition_state: { [ref.ref]: MISPLACED } }),
      describeEth0("r1", "x", { precondition_state: { [USER]: { password: MISPLACED } } }),
      describeEth0("r1", "x", { constraints: [{ check: { op: "<", args: [ref, 5] } }] }),
      { operation: "get", target: USER, filter: { subtree: { password: MISPLACED } } },
      setPassword({ $secret: "unknown" }),
      { operation: "update", target: USER, values: { pasword: MISPLACED } },
      { operation: "update", target: "/naim-lab:sistem", values: { password: MISPLACED }, password: MISPLACED },
    ];
    for (const request of requests) expect((await run(request)).status).toBe("rejected");
    const deltaOf = async (guess: unknown) => (await agent.dryRun(setPassword(guess))).delta;
    expect(await deltaOf(r1.get(`${USER}/password`))).toEqual(await deltaOf("a wrong guess"));
  });

  test("a planted secret is in no result, log, history, store or audit entry", async () => {
    await run(setPassword(TYPED, { context: { transaction_id: "typed" } }));
    noteHash();
    await run({ operation: "get", target: "/" });
    await run([
      { operation: "delete", target: USER, order: 1 },
      { ...describeEth0("r1", "x"), order: 2, constraints: [{ check: { [iface("eth9")]: {} }, at: "after" }] },
    ]);
    const connection = await Connection.connect({ address: (await rig.engine()).temporal.address });
    const { workflow } = new Client({ connection });
    const histories = [];
    for await (const { history } of workflow.list().intoHistories()) {
      histories.push(
        JSON.stringify(history, (_, value) => (value?.type === "Buffer" ? Buffer.from(value.data).toString() : value)),
      );
    }
    await connection.close();
    expect(histories.length).toBeGreaterThan(3);
    const files = stateFiles()
      .filter((file) => statSync(file).isFile())
      .map((file) => readFileSync(file, "latin1"));
    const everything = [JSON.stringify([results, await trail()]), ...histories, ...files].join("\n");
    for (const secret of ["Planted", rig.lab!.password, ...hashes])
      expect(everything.includes(secret), secret).toBe(false);
  });

  test("a device's words that repeat one are scrubbed, in any spelling", () => {
    expect(scrub(['bad value "a&b <c>"', "<x>a&amp;b &lt;c&gt;</x>", "k=a%26b%20%3Cc%3E"], ["a&b <c>"])).toEqual([
      'bad value "<secret>"',
      "<x><secret></x>",
      "k=<secret>",
    ]);
  });

  test("state files are private to their owner", () => {
    const top = stateFiles().filter((file) => !file.slice(rig.config().state.length + 1).includes("/"));
    for (const file of [rig.config().state, ...top]) expect(statSync(file).mode & 0o077, file).toBe(0);
  });

  test("the key is rotated under a running worker, and the old one then opens nothing", async () => {
    const keyIds = () => Object.keys(JSON.parse(readFileSync(join(rig.config().state, "keys.json"), "utf8")).keys);
    const [first] = keyIds();
    for (const _ of [1, 2]) expect((await rig.naim(["key", "rotate"])).code).toBe(0);
    expect(keyIds()).not.toContain(first);
    expect((await agent.undo("typed")).status).toBe("success");
    expect((await run(setPassword({ $secret: "ops" }))).status).toBe("success");
    expect((await rig.naim(["audit", "verify"])).code).toBe(0);
  });
});

describe("the audit trail", () => {
  test("has the request, the messages and replies, deltas, preconditions and the outcome", async () => {
    const request = describeEth0("r1", "audited", {
      precondition_state: { [`${iface("eth0")}/oper-status`]: "up" },
      context: { transaction_id: "audited" },
    });
    await agent.execute(request);
    const entries = await trail("--transaction", "audited");
    const details = (kind: string) => entries.filter((entry) => entry.kind === kind).flatMap((entry) => entry.details);
    expect(new Set(entries.map(({ principal }) => principal))).toEqual(new Set(["principal:agent"]));
    expect(details("request")).toEqual([{ operation_ir: request }]);
    expect(details("plan")).toMatchObject([
      { delta: [{ changes: [{ after: "audited" }] }], preconditions: [{ status: "satisfied" }] },
    ]);
    expect(details("messages")).toContainEqual({
      request: r1.log.findLast(({ name }) => name === "edit-config")!.xml,
      reply: "ok",
    });
    expect(details("messages").at(-1).request).toContain("<unlock>");
    expect(details("report")).toMatchObject([{ status: "success" }]);
  });

  test("has refusals, and failed logins", async () => {
    expect((await trail("--kind", "refusal")).length).toBeGreaterThan(5);
    rig.configure({ r1: { ...rig.lab!.inventory.r1, username: "nobody" } });
    expect((await agent.execute(describeEth0("r1", "x"))).errors[0]?.error_type).toBe("login_failed");
    rig.configure(rig.lab!.inventory);
    expect((await trail("--kind", "login", "--device", "r1")).map(({ details }) => details.ok).slice(-2)).toEqual([
      true,
      false,
    ]);
  });

  const withDatabase = async (work: (db: DatabaseSync) => Promise<void>) => {
    const db = new DatabaseSync(join(rig.config().state, "store.db"));
    db.exec("pragma busy_timeout = 5000");
    await work(db).finally(() => db.close());
  };

  test("must be writable for a write to start", () =>
    withDatabase(async (db) => {
      db.exec("create trigger broken before insert on audit begin select raise(abort, 'no room'); end");
      r1.log.length = 0;
      const { transaction_id, status } = await agent.execute(describeEth0("r1", "recorded"), { seconds: 1.5 });
      expect([status, r1.log.map(({ name }) => name).includes("edit-config")]).toEqual(["running", false]);
      db.exec("drop trigger broken");
      expect((await agent.report(transaction_id, {})).status).toBe("success");
    }));

  test.each([
    ["update audit set principal = 'operator:other' where seq = 5", "Entry 5 was changed"],
    ["update audit set event = (select event from audit where seq = 4) where seq = 5", "tampered"],
    ["delete from audit where seq = 5", "Entries 5 to 5 are missing"],
    ["delete from audit where seq > 5", "Entries 6 to"],
  ])("shows: %s", (statement, words) =>
    withDatabase(async (db) => {
      db.exec(`create temp table kept as select * from audit; ${statement}`);
      const { code, stdout } = await rig.naim(["audit", "verify"]);
      db.exec("replace into audit select * from kept");
      expect([code, stdout]).toEqual([1, expect.stringContaining(words)]);
    }),
  );
});
