// What every connection of one process shares. None of it is needed for a right answer, so any process can take any request.
import type { Client } from "../lib/client/client.js";
import type { Config } from "../lib/config/config.js";
import { UserError } from "../lib/config/user-error.js";
import type { Caller } from "../lib/ir/access/caller.js";
import { LIMITS } from "../lib/ir/request/limits.js";
import { Corrections } from "./tools/corrections.js";
import { Shelf } from "./tools/shelf.js";

/** Twice the limit on `operation_ir`, which grows by its escapes when it is sent as text. */
export const MOST_MESSAGE_BYTES = 2 * LIMITS.bytes;

/** How long answers under way may take once the server is asked to leave. */
export const DRAIN_MS = 5000;

export class Service {
  readonly corrections = new Corrections();
  readonly shelf: Shelf;
  private readonly closing = new AbortController();
  private client: Promise<Client> | undefined;

  constructor(
    /** Called on first need: the client takes longer to load than all that the first answers need. */
    private readonly open: () => Promise<Client>,
    readonly config: () => Config,
    /** For the operator. */
    readonly log: (line: string) => void,
  ) {
    this.shelf = new Shelf(config);
  }

  async clientFor(caller: Caller): Promise<Client> {
    return (await this.connect()).as(caller);
  }

  /** Rejects unless it takes requests, and the store and Temporal answer. */
  async probe(): Promise<void> {
    if (this.closing.signal.aborted) throw new UserError("The server is stopping.");
    await (await this.connect()).probe();
  }

  async close(): Promise<void> {
    await (await this.client)?.close();
  }

  /** A failure is only logged, since the first request that needs the engine meets it again. */
  warmUp(): void {
    this.connect()
      .then((client) => client.warmUp())
      .catch((error: unknown) => this.log(`naim: ${(error as Error).message}`));
  }

  /** Has every wait return what it knows so far. The transactions go on. */
  endWaits(): void {
    this.closing.abort();
  }

  /** For a wait that ends with the request or the server. */
  signalFor(request: AbortSignal): AbortSignal {
    return AbortSignal.any([request, this.closing.signal]);
  }

  private connect(): Promise<Client> {
    return (this.client ??= this.open());
  }
}
