// The store and Temporal, as a front end reaches them. Each is opened, and the engine started, on first use.
import type { Config } from "../config/config.js";
import { openStore, type Store } from "../store/store.js";
import type { Workflows } from "./workflows.js";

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
  private readonly stores = new Kept<Store>();
  private readonly connections = new Kept<Workflows>();

  constructor(
    /** The configuration as it is now. */
    readonly config: () => Config,
    readonly onProgress: (line: string) => void = () => {},
  ) {}

  store(): Promise<Store> {
    const { state } = this.config();
    return this.stores.get(state, () => openStore(state));
  }

  /** Makes sure that something runs workflows, and returns its address. */
  async address(): Promise<string> {
    const config = this.config();
    if (config.temporal.address) return config.temporal.address;
    const { ensureEngine } = await import("../engine/engine.js");
    return (await ensureEngine(config, this.onProgress)).address;
  }

  async workflows(): Promise<Workflows> {
    const [address, { Workflows }] = await Promise.all([this.address(), import("./workflows.js")]);
    const { temporal } = this.config();
    return this.connections.get(JSON.stringify([address, temporal]), () => Workflows.connect(address, temporal));
  }

  async close(): Promise<void> {
    await Promise.all([this.stores.close(), this.connections.close()]);
  }
}
