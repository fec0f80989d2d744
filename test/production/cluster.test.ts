import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Client, Connection } from "@temporalio/client";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import type { LabDevice } from "../../lab/device.js";
import { openStore } from "../../lib/store/store.js";
import { connect, type Host } from "../mcp/host.js";
import { needs } from "../support/needs.js";
import { describeEth0, hold, iface } from "../support/rig.js";
import { type Cluster, type Member, soon, startCluster } from "./cluster.js";

const DESCRIPTION = `${iface("eth0")}/description`;

describe.runIf(needs("postgresql"))("two workers and two HTTP servers", { timeout: 180_000 }, () => {
  let cluster: Cluster, workers: Member[], servers: Member[], hosts: Host[], devices: LabDevice[];

  const change = (id: string, on = ["r1", "r2", "r3"]) => describeEth0(on, id, { context: { transaction_id: id } });
  const metricsOf = async (member: Member) => (await member.get("/metrics")).text();
  const outcomeOf = (id: string) => hosts[1]!.call("get_transaction", { transaction_id: id, wait_seconds: 50 });

  /** Resolves, with the function that lets it go on, once r2 has a commit that it has not answered. */
  const holdCommit = () => hold(devices[1]!, "commit", "after");

  async function busyWorker(candidates: Member[]) {
    const busy = await Promise.all(
      candidates.map(async (each) => /^naim_steps_running\{step="apply"\} 1/m.test(await metricsOf(each))),
    );
    expect(busy.filter(Boolean)).toHaveLength(1);
    return candidates[busy.indexOf(true)]!;
  }

  beforeAll(async () => {
    cluster = await startCluster();
    devices = Object.values(cluster.lab.devices);
    workers = await Promise.all(["w1", "w2"].map((name) => cluster.launch(name, ["worker"])));
    servers = await Promise.all(["s1", "s2"].map((name) => cluster.launch(name, ["serve", "--http", "0"])));
    await Promise.all([...workers, ...servers].map((member) => member.ready()));
    const requestInit = { headers: { Authorization: `Bearer ${cluster.token}` } };
    const hostOf = async ({ said }: Member) =>
      connect(
        new StreamableHTTPClientTransport(new URL(await soon(() => JSON.parse(said.stdout).url)), { requestInit }),
      );
    hosts = await Promise.all(servers.map(hostOf));
  }, 180_000);
  afterAll(() => cluster?.stop());

  test("share models, ids and results, and count what they do", async () => {
    for (let index = 0; index < 10; index++)
      expect(await hosts[index % 2]!.execute(change(`warm${index}`))).toMatchObject({ status: "success" });
    expect(await hosts[1]!.execute(change("warm0"))).toMatchObject({ status: "success" });
    expect(devices.map((device) => device.get(DESCRIPTION))).toEqual(["warm9", "warm9", "warm9"]);
    const sessionsOf = (name: string) =>
      devices[0]!.log.filter((each) => each.name === name).map(({ session }) => session);
    const [commits, confirms] = [sessionsOf("commit"), sessionsOf("confirm")];
    expect(commits.filter((session, index) => session === confirms[index]).length).toBeGreaterThan(5);
    const counted = (await Promise.all(workers.map(metricsOf))).join("");
    const totals = Array.from(
      counted.matchAll(/^naim_transactions_total\{outcome="success"\} (\d+)/gm),
      ([, n]) => +n!,
    );
    expect(totals.reduce((a, b) => a + b)).toBe(10);
    expect(counted).toMatch(/^naim_device_logins_total\{result="ok"\} [1-9]/m);
    expect(await metricsOf(servers[0]!)).toMatch(/^naim_http_request_duration_seconds_count\{status="200"\} [1-9]/m);
  });

  test("finish rival transactions after one of each is killed", async () => {
    const held = holdCommit();
    const ids = ["a", "b", "c", "d", "e", "f"];
    const submit = (id: string, index: number) =>
      hosts[index % 2]!.call("execute_operation_ir", {
        operation_ir: change(id, index % 3 ? ["r3", "r2", "r1"] : undefined),
        wait_seconds: 0,
      });
    const before = devices.map((device) => device.log.length);
    await Promise.all(ids.map(submit));
    const release = await held;
    const victim = await busyWorker(workers);
    for (const { child } of [victim, servers[0]!]) child.kill("SIGKILL");
    await victim.exited;
    release();
    workers = workers.filter((worker) => worker !== victim);
    for (const id of ids) expect(await outcomeOf(id)).toMatchObject({ transaction_id: id, status: "success" });
    // Each device saw the same rivals in the same order, and none twice but for the one that was cut short.
    const orders = devices.map((device, index) => {
      const written = device.log
        .slice(before[index])
        .flatMap(({ xml }) => /<description[^>]*>(.)</.exec(xml)?.[1] ?? []);
      return written.filter((id, at) => id !== written[at - 1]);
    });
    expect(orders[0]!.toSorted()).toEqual(ids);
    expect(orders).toEqual([orders[0], orders[0], orders[0]]);
    for (const device of devices)
      expect([device.get(DESCRIPTION), device.locks, device.pending]).toEqual([orders[0]!.at(-1), {}, false]);
  });

  test("hand a change over from a worker that is asked to stop", async () => {
    const [held, leaving] = [holdCommit(), workers[0]!];
    const result = hosts[1]!.call("execute_operation_ir", { operation_ir: change("handed"), wait_seconds: 0 });
    const release = await held;
    // Devices commit side by side, so r2 may be ahead of the others.
    await soon(() => expect(devices.map(({ pending }) => pending)).toEqual([true, true, true]));
    // A quicker step would go on to the confirm.
    await sleep(2000);
    leaving.child.kill("SIGTERM");
    await soon(async () => expect((await leaving.get("/readyz")).status).toBe(503));
    expect((await leaving.get("/healthz")).status).toBe(200);
    release();
    expect(await leaving.exited).toEqual([0, null]);
    await soon(() => expect(devices.flatMap(({ sessions }) => sessions)).toEqual([]));
    expect(devices.map(({ pending }) => pending)).toEqual([true, true, true]);
    // This one has never seen the model.
    workers.push(await cluster.launch("w3", ["worker"]));
    await Promise.all([result, workers[1]!.ready()]);
    expect(await outcomeOf("handed")).toMatchObject({ status: "success" });
    for (const device of devices) expect([device.get(DESCRIPTION), device.pending]).toEqual(["handed", false]);
  });

  test("leave one audit chain, no lease, searchable workflows, and logs in JSON with no secret", async () => {
    writeFileSync(join(cluster.dir, "url"), cluster.url);
    const settings = { url_file: join(cluster.dir, "url"), keys_file: join(cluster.dir, "keys.json") };
    const store = await openStore(join(cluster.dir, "checker"), settings);
    expect([await store.audit.verify(), await store.leases.all()]).toMatchObject([{ intact: true }, []]);
    await store.close();
    const connection = await Connection.connect({ address: `127.0.0.1:${cluster.port}` });
    const query = 'NaimDevice = "r2" AND NaimPrincipal = "bot" AND NaimOutcome = "success"';
    await soon(async () => expect((await new Client({ connection }).workflow.count(query)).count).toBeGreaterThan(0));
    await connection.close();
    const log = [...workers, ...servers].map(({ said }) => said.stderr).join("");
    expect(
      log
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line)),
    ).toContainEqual(expect.objectContaining({ level: "info", msg: "Transaction finished", outcome: "success" }));
    for (const secret of cluster.secrets) expect(log).not.toContain(secret);
  });

  test("make changes on a cluster that has lost the search attributes", async () => {
    const connection = await Connection.connect({ address: `127.0.0.1:${cluster.port}` });
    await connection.operatorService.removeSearchAttributes({ namespace: "default", searchAttributes: ["NaimDevice"] });
    await soon(() => expect(new Client({ connection }).workflow.count('NaimDevice = "r1"')).rejects.toThrow());
    expect(await hosts[1]!.execute(change("unlisted"))).toMatchObject({ status: "success" });
    await connection.close();
  });

  test("a worker with the wrong API key says so and ends", async () => {
    const { said, exited } = await cluster.launch("w4", ["worker"], { TEMPORAL_API_KEY: "hunter2" });
    expect(await exited).toEqual([1, null]);
    expect(said.stderr).toMatch(/refuses us.*API key/);
    expect(said.stderr).not.toContain("hunter2");
  });
});
