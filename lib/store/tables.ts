// The store's tables. Columns of type Sealed are encrypted, since requests and device data may hold secrets.
import type { Generated } from "kysely";
import type { AuditKind } from "../ir/audit-event.js";
import type { Status } from "../ir/report/report.js";

export type Sealed = string;

export interface Tables {
  format: { version: number };
  transactions: {
    key: string;
    id: string;
    owner: string;
    status: Status;
    /** 1 if its id may be used again, because it was never a valid request to apply. */
    reusable: number;
    /** When it may be deleted, for reads and previews. */
    expires_at: number | null;
    created_at: number;
    updated_at: number;
    stop: "cancelled" | "rejected" | "terminated" | null;
    command: Sealed | null;
    request: Sealed;
    plan: Sealed | null;
    state: Sealed;
    summary: Sealed | null;
    report: Sealed | null;
  };
  units: {
    key: string;
    id: number;
    stage: number;
    batch: number;
    device: string;
    /** The start of the attempt that may write it. A later attempt takes it over. */
    fence: number;
    in_doubt: number;
    failed: Generated<number>;
    plan: Sealed;
    journal: Sealed | null;
  };
  leases: { device: string; key: string; ticket: number };
  devices: { name: string; facts: string; synced_at: number };
  audit: {
    seq: number;
    at: number;
    kind: AuditKind;
    transaction_id: string | null;
    principal: string | null;
    device: string | null;
    mac: string;
    event: Sealed;
  };
  entries: { name: string; value: Sealed };
  rates: { scope: string; paid_until: number };
  models: { hash: string; files: Sealed };
  key_mark: { mark: string };
  module_sets: { id: string; model: string };
}
