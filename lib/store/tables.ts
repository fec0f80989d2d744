// The store's tables. Columns of type Sealed are encrypted, since requests and device data may hold secrets.
import type { Generated } from "kysely";
import type { Status } from "../ir/report/report.js";

export type Sealed = string;

export interface Tables {
  format: { version: number };
  transactions: {
    key: string;
    id: string;
    status: Status;
    /** 1 if its id may be used again, because it was never a valid request to apply. */
    reusable: number;
    /** When it may be deleted, for reads and previews. */
    expires_at: number | null;
    created_at: number;
    updated_at: number;
    stop: "cancelled" | "terminated" | null;
    command: Sealed | null;
    request: Sealed;
    plan: Sealed | null;
    state: Sealed | null;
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
  module_sets: { id: string; model: string };
}
