// The store and Temporal, as a front end reaches them. Each is opened, and the engine started, on first use.
import type { Config } from "../config/config.js";
import { UserError } from "../config/user-error.js";
import { ring } from "../engine/doorbell.js";
import type { Caller } from "../ir/access/caller.js";
import { ownerOf, Rights } from "../ir/access/rights.js";
import type { AuditKind } from "../ir/audit-event.js";
import { openStore, type Store } from "../store/store.js";
import type { Start, Workflows } from "./workflows.js";

/** Starts a stored request's workflow. The signal, if there is one, aborts when the store may have news of it. */
type Starter = (start: Start) => Promise<AbortSignal | undefined>;

const noSignal = (): undefined => undefined;

/** Keeps what `open` gives for as long as the key stays the same. A failure is not kept. */
class Kept<T extends { close(): Promise<void> }> {
  private current?: { readonly key: string; readonly value: Promise<T> };

  get(key: string, open: () => Promise<T>): Promise<T> {
    if (this.current?.key !== key) {
      const opened = (this.current = { key, value: open() });
      opened.value.catch(() => this.current === opened && delete this.current);
    }
    return this.current.value;
  }

  async close(): Promise<void> {
    await this.current?.value.then((value) => value.close()).catch(() => {});
    delete this.current;
  }
}

export class Backend {
  constructor(
    /** The configuration as it is now. */
    readonly config: () => Config,
    readonly caller: Caller,
    readonly onProgress: (line: string) => void = () => {},
    private readonly stores = new Kept<Store>(),
    private readonly connections = new Kept<Workflows>(),
  ) {}

  /** Shares the connections. */
  as(caller: Caller): Backend {
    return new Backend(this.config, caller, this.onProgress, this.stores, this.connections);
  }

  /** They spare a caller the wait for a refusal, and guard what is served offline. The worker checks writes again. */
  rights(): Rights {
    return new Rights(this.config(), this.caller);
  }

  requireOperator(): void {
    if (this.caller.kind !== "operator") throw new UserError("Only an operator at the command line can do that.");
  }

  async audit(kind: AuditKind, details: unknown, transaction_id?: string): Promise<void> {
    await (await this.store()).audit.append({ kind, transaction_id, principal: ownerOf(this.caller), details });
  }

  /** The store has the news already. If the signal is lost, a worker repeats it. */
  async wake(key: string): Promise<void> {
    await (await this.workflows()).wake(key).catch(() => {});
  }

  store(): Promise<Store> {
    const { state, store } = this.config();
    return this.stores.get(JSON.stringify([state, store]), () => openStore(state, store));
  }

  /** Makes sure that something runs workflows. */
  async engine(): Promise<{ address: string; doorbell?: number }> {
    const config = this.config();
    if (config.temporal.address) return { address: config.temporal.address };
    const { ensureEngine } = await import("../engine/engine.js");
    return ensureEngine(config, this.onProgress);
  }

  /** Rejects if nothing runs workflows now. */
  async starter(): Promise<Starter> {
    const { doorbell } = await this.engine();
    if (doorbell !== undefined) return (start) => ring(doorbell, start);
    const workflows = await this.workflows();
    // The request is stored, so it will run: if Temporal has just gone down, a worker starts it later.
    return ({ key, label }) => workflows.start(key, label).then(noSignal, noSignal);
  }

  /** The list of workflows in Temporal's UI, if its address is known. This starts no engine. */
  async workflowsPage(): Promise<string | undefined> {
    const config = this.config();
    const { address, ui } = config.temporal;
    const site = address ? ui : (await (await import("../engine/engine.js")).engineStatus(config))?.temporal.ui;
    if (!site) return undefined;
    const { namespace } = address ? (await import("./target.js")).targetOf(address, config.temporal) : config.temporal;
    return `${site.replace(/\/$/, "")}/namespaces/${namespace}/workflows`;
  }

  async workflows(): Promise<Workflows> {
    const [{ address }, { Workflows }] = await Promise.all([this.engine(), import("./workflows.js")]);
    const { temporal } = this.config();
    return this.connections.get(JSON.stringify([address, temporal]), () => Workflows.connect(address, temporal));
  }

  async close(): Promise<void> {
    await Promise.all([this.stores.close(), this.connections.close()]);
  }
}
