// What the MCP server and the command line can ask for. Neither ever touches a device.
import { userInfo } from "node:os";
import type { Caller } from "../ir/access/caller.js";
import type { Config } from "../config/config.js";
import type { DeviceCheck } from "../ir/messages.js";
import type { Preview } from "../ir/report/preview.js";
import type { Status } from "../ir/report/report.js";
import type { Resolution } from "../ir/transaction.js";
import type { Model } from "../model/schema.js";
import type { Listing } from "../store/transactions.js";
import { Backend } from "./backend.js";
import { checkDevices } from "./check.js";
import * as control from "./control.js";
import type { HistoryQuery, PastChange } from "./history.js";
import { deviceModel, selectDevices, syncDevices, type Synced } from "./models.js";
import { getReport, type Wait } from "./reports.js";
import * as requests from "./requests.js";
import { Security } from "./security.js";

export interface DeviceListing {
  readonly name: string;
  readonly groups: readonly string[];
}

export class Client {
  private constructor(private readonly backend: Backend) {}

  /** Acts for the operator at the command line. */
  static open(config: () => Config, onProgress?: (line: string) => void): Client {
    return new Client(new Backend(config, { kind: "operator", name: userInfo().username }, onProgress));
  }

  /** Sees and does only what `caller` may. It shares this client's connections, so it costs nothing. */
  as(caller: Caller): Client {
    return new Client(this.backend.as(caller));
  }

  get caller(): Caller {
    return this.backend.caller;
  }

  devices(): DeviceListing[] {
    const rights = this.backend.rights();
    return [...this.backend.config().devices.values()]
      .filter(({ name }) => rights.knows(name))
      .map(({ name, groups }) => ({ name, groups }));
  }

  model(device: string): Promise<Model> {
    return deviceModel(this.backend, device);
  }

  /** `selection` has names, `group:NAME` and `!NAME`; if empty, it means all devices. */
  sync(selection: readonly string[]): Promise<Synced[]> {
    return syncDevices(this.backend, selectDevices(this.backend.rights().inventory(), selection));
  }

  /** Logs in to each device from the worker, and writes nothing. `selection` is as for `sync`. */
  check(selection: readonly string[]): Promise<DeviceCheck[]> {
    return checkDevices(this.backend, selectDevices(this.backend.rights().inventory(), selection));
  }

  validate(operationIr: unknown, checkPreconditions?: boolean): Promise<requests.Validation> {
    return requests.validate(this.backend, operationIr, checkPreconditions);
  }

  dryRun(operationIr: unknown, options?: Wait & { wire?: boolean }): Promise<Preview> {
    return requests.dryRun(this.backend, operationIr, options);
  }

  execute(operationIr: unknown, wait?: Wait): Promise<Preview> {
    return requests.execute(this.backend, operationIr, wait);
  }

  report(id: string, wait: Wait = { seconds: 0 }): Promise<Preview> {
    return getReport(this.backend, id, wait);
  }

  async recent(limit: number, status?: Status): Promise<Listing[]> {
    const rights = this.backend.rights();
    return (await this.backend.store()).transactions.recent(
      limit,
      status,
      rights.has("all_transactions") ? undefined : rights.owner,
    );
  }

  cancel(id: string, wait?: Wait): Promise<Preview> {
    return control.cancel(this.backend, id, wait);
  }

  undo(id: string, wait?: Wait): Promise<Preview> {
    return control.undo(this.backend, id, wait);
  }

  previewUndo(id: string): Promise<Preview> {
    return control.previewUndo(this.backend, id);
  }

  approve(id: string, wait?: Wait): Promise<Preview> {
    return control.approve(this.backend, id, wait);
  }

  reject(id: string, wait?: Wait): Promise<Preview> {
    return control.reject(this.backend, id, wait);
  }

  resolve(id: string, resolution: Resolution, wait?: Wait): Promise<Preview> {
    return control.resolve(this.backend, id, resolution, wait);
  }

  /** For the operator only: no role limits what it shows. */
  async history(query: HistoryQuery): Promise<PastChange[]> {
    this.backend.requireOperator();
    return (await import("./history.js")).history(this.backend, query);
  }

  async syncTimes(): Promise<Map<string, number>> {
    return (await this.backend.store()).models.syncTimes();
  }

  /** Throws unless the caller is an operator. */
  security(): Security {
    return new Security(this.backend);
  }

  /** Starts the engine ahead of the first request that needs it. */
  async warmUp(): Promise<void> {
    await this.backend.starter();
  }

  /** Rejects unless the store and Temporal answer. */
  async probe(): Promise<void> {
    const [store, workflows] = await Promise.all([this.backend.store(), this.backend.workflows()]);
    await Promise.all([store.flags.names(), workflows.probe()]);
  }

  close(): Promise<void> {
    return this.backend.close();
  }
}
