// The audit trail. Each entry's MAC covers the one before, so an edit or a gap breaks the chain, and a sealed
// copy of the last MAC shows a missing end.
import { AUDIT_FORMAT, type AuditEntry, type AuditEvent, type AuditKind } from "../ir/audit-event.js";
import { chunks } from "../ir/plan/stages.js";
import type { Database, Sql } from "./database.js";
import { readEntry, writeEntry } from "./entries.js";
import { StoreError } from "./store-error.js";
import type { Tables } from "./tables.js";

const HEAD = "audit/head";
const ROWS_PER_PAGE = 100;

export interface Head {
  readonly seq: number;
  readonly mac: string;
}

export interface AuditFilter {
  readonly transaction?: string;
  readonly principal?: string;
  readonly device?: string;
  readonly kind?: AuditKind;
  /** Epoch milliseconds. */
  readonly since?: number;
  readonly until?: number;
}

export type Verdict = ({ readonly intact: true } & Head) | { readonly intact: false; readonly fault: string };

type Row = Tables["audit"];

const START: Head = { seq: 0, mac: "" };

export class Audit {
  private waiting?: { readonly events: AuditEvent[]; readonly written: Promise<void> };

  constructor(private readonly db: Database) {}

  /** Resolves once the event is on disk. */
  append(event: AuditEvent): Promise<void> {
    if (!this.waiting) {
      const events: AuditEvent[] = [];
      const close = (): unknown => this.waiting?.events === events && delete this.waiting;
      const written = this.db.write((sql) => (close(), this.insert(sql, events))).finally(close);
      this.waiting = { events, written };
    }
    this.waiting.events.push(event);
    return this.waiting.written;
  }

  /** The columns that are there for filtering count too. */
  private macOf(
    previous: string,
    { seq, at, kind, transaction_id, principal, device }: Omit<Row, "event" | "mac">,
    details: unknown,
  ): string {
    return this.db.sealer.mac([previous, seq, at, kind, transaction_id, principal, device, details]);
  }

  private async insert(sql: Sql, events: readonly AuditEvent[]): Promise<void> {
    let head = (await readEntry<Head>(this.db, sql, HEAD)) ?? START;
    const rows = events.map(({ kind, transaction_id = null, principal = null, device = null, details }): Row => {
      const columns = { seq: head.seq + 1, at: Date.now(), kind, transaction_id, principal, device };
      head = { seq: columns.seq, mac: this.macOf(head.mac, columns, details) };
      return { ...columns, mac: head.mac, event: this.db.sealer.seal(`${head.seq}/event`, details) };
    });
    for (const chunk of chunks(rows, ROWS_PER_PAGE)) await sql.insertInto("audit").values(chunk).execute();
    await writeEntry(this.db, sql, HEAD, head);
  }

  private async *rows({ transaction, principal, device, kind, since, until }: AuditFilter): AsyncGenerator<Row> {
    let query = this.db.read.selectFrom("audit").selectAll().orderBy("seq").limit(ROWS_PER_PAGE);
    if (transaction !== undefined) query = query.where("transaction_id", "=", transaction);
    if (kind !== undefined) query = query.where("kind", "=", kind);
    if (since !== undefined) query = query.where("at", ">=", since);
    if (until !== undefined) query = query.where("at", "<=", until);
    if (principal !== undefined)
      query = query.where("principal", "in", [
        principal,
        ...["operator", "principal", "oauth"].map((each) => `${each}:${principal}`),
      ]);
    if (device !== undefined) {
      const ids = this.db.read
        .selectFrom("units")
        .innerJoin("transactions", "transactions.key", "units.key")
        .select("transactions.id")
        .where("units.device", "=", device);
      query = query.where((eb) =>
        eb.or([eb("device", "=", device), eb.and([eb("device", "is", null), eb("transaction_id", "in", ids)])]),
      );
    }
    for (
      let page, last = 0;
      (page = await query.where("seq", ">", last).execute()).length > 0;
      last = page.at(-1)?.seq ?? last
    )
      yield* page;
  }

  /** The oldest first. */
  async *entries(filter: AuditFilter = {}): AsyncGenerator<AuditEntry> {
    for await (const { seq, at, kind, transaction_id, principal, device, event } of this.rows(filter)) {
      const who = {
        transaction_id: transaction_id ?? undefined,
        principal: principal ?? undefined,
        device: device ?? undefined,
      };
      yield {
        format: AUDIT_FORMAT,
        seq,
        at: new Date(at).toISOString(),
        kind,
        ...who,
        details: this.db.sealer.open(`${seq}/event`, event),
      };
    }
  }

  private async walkChain(anchor: string | undefined): Promise<Verdict> {
    const broken = (fault: string): Verdict => ({ intact: false, fault });
    const head = await readEntry<Head>(this.db, this.db.read, HEAD);
    let [last, isAnchored] = [START, anchor === undefined];
    for await (const row of this.rows({})) {
      if (row.seq !== last.seq + 1) return broken(`Entries ${last.seq + 1} to ${row.seq - 1} are missing.`);
      if (row.mac !== this.macOf(last.mac, row, this.db.sealer.open(`${row.seq}/event`, row.event)))
        return broken(`Entry ${row.seq} was changed.`);
      last = { seq: row.seq, mac: row.mac };
      isAnchored ||= row.mac === anchor;
    }
    if (last.seq < (head?.seq ?? 0)) return broken(`Entries ${last.seq + 1} to ${head?.seq} are missing.`);
    const hasWorked =
      last.seq > 0 || (await this.db.read.selectFrom("units").select("key").limit(1).executeTakeFirst());
    // Read again, since the first entry may have come in the meantime.
    if (hasWorked && !(await readEntry(this.db, this.db.read, HEAD)))
      return broken("The record of the trail's end is missing.");
    return isAnchored ? { intact: true, ...last } : broken("The trail no longer has the entry with the given MAC.");
  }

  /** `anchor` is a MAC from an earlier check. It shows whether the whole store was set back since. */
  verify(anchor?: string): Promise<Verdict> {
    return this.walkChain(anchor).catch((error: unknown) => {
      if (error instanceof StoreError) return { intact: false, fault: error.message };
      throw error;
    });
  }
}
