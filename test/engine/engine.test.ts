import { once } from "node:events";
import { cpSync, existsSync, readFileSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Client, Connection } from "@temporalio/client";
import { describe, expect, it, vi } from "vitest";
import { engineTrouble, ensureEngine, stopEngine } from "../../lib/engine/engine.js";
import { isAlive } from "../../lib/engine/processes.js";
import { sandbox } from "./sandbox.js";

const until = (condition: () => unknown) => vi.waitUntil(condition, { timeout: 40_000, interval: 50 });

describe.concurrent("the embedded engine", { timeout: 120_000 }, () => {
  it("starts once for racing commands, keeps its files private, and stops whole", async (context) => {
    const box = sandbox(context);
    expect(await box.status()).toBeUndefined();
    const answers = await Promise.all([1, 2, 3, 4].map(() => box.ensure()));
    const { address, ui } = (await box.status()).temporal;
    expect(answers).toEqual(answers.map(() => ({ address, ui })));
    expect(readFileSync(box.folder.file("supervisor.log"), "utf8").match(/engine starts/g)).toHaveLength(1);
    expect(readFileSync(box.folder.file("worker.log"), "utf8")).toBe(`serving ${box.config.file} at ${address}\n`);
    expect(await (await fetch(ui)).text()).toContain("<html");

    const mode = (file: string) => statSync(file).mode & 0o777;
    expect([box.config.state, box.folder.path].map(mode)).toEqual([0o700, 0o700]);
    expect(new Set(readdirSync(box.folder.path).map((name) => mode(box.folder.file(name))))).toEqual(new Set([0o600]));

    const processes = box.processes();
    await stopEngine(box.config);
    expect(processes.filter(isAlive)).toEqual([]);
    expect(await box.status()).toBeUndefined();
    expect(await box.ensure()).toEqual({ address, ui });
  });

  it("restarts a killed server with its workflows, at the same address", async (context) => {
    const namespace = "network";
    const box = sandbox(context, { temporal: { namespace }, engine: { retention_days: 7 } });
    const endpoints = await box.ensure();
    const connection = await Connection.connect({ address: endpoints.address });
    context.onTestFinished(() => connection.close());
    await until(async () => {
      const { config } = await connection.workflowService.describeNamespace({ namespace });
      return Number(config?.workflowExecutionRetentionTtl?.seconds) === 7 * 86_400;
    });
    const client = new Client({ connection, namespace });
    const workflow = await client.workflow.start("waits", { taskQueue: "nobody", workflowId: "kept" });

    const before = await box.status();
    process.kill(before.temporal.pid, "SIGKILL");
    await until(async () => ![undefined, before.temporal.pid].includes((await box.status())?.temporal.pid));
    expect(await box.status()).toMatchObject({ temporal: endpoints, worker: before.worker });
    expect((await workflow.describe()).status.name).toBe("RUNNING");
  });

  it.for(["SIGKILL", "SIGSTOP"])("replaces a worker that got %s", async (signal, context) => {
    const box = sandbox(context);
    await box.ensure();
    const [, temporal, worker] = box.processes();
    process.kill(worker.pid, signal);
    await until(async () => !isAlive(worker) && (await box.status()));
    expect((await box.status()).worker.pid).not.toBe(worker.pid);
    expect((await box.status()).temporal.pid).toBe(temporal.pid);
  });

  it("waits longer for a worker that is silent because it computes", async (context) => {
    const box = sandbox(context);
    await box.ensure();
    const [, , worker] = box.processes();
    box.write("mode", "computing");
    await sleep(9000);
    expect(isAlive(worker)).toBe(true);
    box.write("mode", "idle");
  });

  it("takes a pause of the whole machine for no fault", async (context) => {
    const box = sandbox(context);
    await box.ensure();
    const processes = box.processes();
    for (const { pid } of processes) process.kill(pid, "SIGSTOP");
    await sleep(8000);
    for (const { pid } of processes) {
      process.kill(pid, "SIGCONT");
      await sleep(300);
    }
    await sleep(1000);
    expect(processes.every(isAlive)).toBe(true);
  });

  it.for(["start", "stop"])("clears a killed supervisor's orphans on %s", async (action, context) => {
    const box = sandbox(context);
    const endpoints = await box.ensure();
    const [supervisor, temporal, worker] = box.processes();
    process.kill(worker.pid, "SIGSTOP");
    process.kill(supervisor.pid, "SIGKILL");
    await until(async () => !(await box.status()));
    if (action === "start") expect(await box.ensure()).toEqual(endpoints);
    else await stopEngine(box.config);
    expect([temporal, worker].filter(isAlive)).toEqual([]);
  });

  it("moves when its port is taken, and starts over with a database that was never finished", async (context) => {
    const box = sandbox(context);
    box.folder.create();
    for (const name of ["temporal.db", "temporal.db.unfinished"]) writeFileSync(box.folder.file(name), "");
    const { address } = await box.ensure();
    expect(existsSync(box.folder.file("temporal.db.unfinished"))).toBe(false);
    await stopEngine(box.config);
    const squatter = createServer().listen(Number(address.split(":")[1]), "127.0.0.1");
    context.onTestFinished(() => void squatter.close());
    await once(squatter, "listening");
    const moved = await box.ensure();
    expect(moved.address).not.toBe(address);
    const connection = await Connection.connect({ address: moved.address });
    context.onTestFinished(() => connection.close());
    await new Client({ connection }).workflow.start("waits", { taskQueue: "nobody", workflowId: "moved" });
  });

  it("reports why the worker cannot start, and starts once that is put right", async (context) => {
    const box = sandbox(context);
    box.write("mode", "broken");
    const { expose, message } = await box.ensure();
    expect(expose).toBe(true);
    expect(message).toMatch(/^The worker cannot start.*the store is damaged.*worker\.log$/s);
    expect(message).not.toMatch(/^\s+at /m);
    expect(engineTrouble(box.config)).toContain("the store is damaged");
    box.write("mode", "idle");
    expect(await box.ensure()).toHaveProperty("address");
  });

  it("reports why Temporal cannot start, and leaves its database alone", async (context) => {
    const box = sandbox(context);
    box.folder.create();
    writeFileSync(box.folder.file("temporal.db"), "damaged ".repeat(1000));
    expect((await box.ensure()).message).toMatch(/^The Temporal server cannot start.*not a database/s);
    expect(statSync(box.folder.file("temporal.db")).size).toBe(8000);
  });

  it("leaves when idle, but not while the worker is busy", async (context) => {
    const box = sandbox(context, { engine: { idle_timeout: 1 } });
    box.write("mode", "busy");
    await box.ensure();
    await sleep(4000);
    const processes = box.processes();
    expect(processes.every(isAlive)).toBe(true);
    box.write("mode", "idle");
    await until(() => !processes.some(isAlive));
  });

  it("leaves when its state folder is deleted", async (context) => {
    const box = sandbox(context);
    await box.ensure();
    const processes = box.processes();
    rmSync(box.config.state, { recursive: true, maxRetries: 5 });
    await until(() => !processes.some(isAlive));
    expect(existsSync(box.config.state)).toBe(false);
  });

  it("takes up a new build or configuration file once idle, and never serves one file from another", async (context) => {
    const box = sandbox(context);
    box.write("mode", "busy");
    await box.ensure();
    await until(() => box.folder.readRecord()?.busy);
    const first = await box.status();
    box.build();
    await box.ensure();
    cpSync(box.config.file, join(box.root, "other.yaml"));
    expect((await box.ensure("other.yaml")).message).toContain(`busy with changes for ${box.config.file}`);
    expect(await box.status()).toEqual(first);

    box.write("mode", "idle");
    await until(() => !box.folder.readRecord()?.busy);
    await box.ensure();
    expect((await box.status()).worker).not.toEqual(first.worker);
    await box.ensure("other.yaml");
    expect(readFileSync(box.folder.file("worker.log"), "utf8")).toMatch(/other\.yaml at \S+\n$/);
  });

  it("restarts to pick up a password variable that it lacks", async (context) => {
    const box = sandbox(context, { devices: { r1: { password_env: "R1_PASSWORD" } } });
    await box.ensure();
    const without = await box.status();
    await box.ensure("naim.yaml", { R1_PASSWORD: "hunter2" });
    const given = await box.status();
    expect(given.worker).not.toEqual(without.worker);
    await box.ensure();
    expect(await box.status()).toEqual(given);
    expect(JSON.stringify(box.folder.readRecord())).not.toContain("hunter2");
  });

  it.for([
    [{ temporal: { program: "absent" } }, /temporal\.program names .*absent, which is missing/],
    [{ temporal: { address: "127.0.0.1:1" } }, /sets temporal\.address/],
    [{ state: "naim.yaml/state" }, /Cannot write to the state folder/],
  ] as const)("explains %j", async ([settings, message], context) => {
    await expect(ensureEngine(sandbox(context, settings).config)).rejects.toThrow(message);
  });
});
