// One entry of the audit trail. Its details never hold a secret.

export const AUDIT_FORMAT = 1;

/** docs/access.md says what each holds. */
export const AUDIT_KINDS = [
  "request",
  "refusal",
  "waiting",
  "approval",
  "plan",
  "messages",
  "report",
  "command",
  "login",
] as const;

export type AuditKind = (typeof AUDIT_KINDS)[number];

export interface AuditEvent {
  readonly kind: AuditKind;
  readonly transaction_id?: string;
  /** `KIND:NAME` of the caller. */
  readonly principal?: string;
  readonly device?: string;
  readonly details: unknown;
}

export interface AuditEntry extends AuditEvent {
  readonly format: typeof AUDIT_FORMAT;
  readonly seq: number;
  readonly at: string;
}
