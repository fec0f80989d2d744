import type { InstancePath } from "../lib/model/data/path.js";

/** The tags of RFC 6241 appendix A that the device sends, each with its error-type. */
const ERROR_TYPES = {
  "in-use": "protocol",
  "invalid-value": "application",
  "missing-attribute": "rpc",
  "bad-attribute": "protocol",
  "missing-element": "protocol",
  "bad-element": "application",
  "unknown-element": "application",
  "unknown-namespace": "application",
  "access-denied": "application",
  "lock-denied": "protocol",
  "resource-denied": "application",
  "data-exists": "application",
  "data-missing": "application",
  "operation-not-supported": "protocol",
  "operation-failed": "application",
  "malformed-message": "rpc",
} as const;

export type ErrorTag = keyof typeof ERROR_TYPES;

export interface ErrorDetails {
  readonly appTag?: string;
  readonly path?: InstancePath;
  /** The children of error-info. */
  readonly info?: Readonly<Record<string, string | number>>;
}

/** The device's refusal of a request. */
export class RpcError extends Error {
  override readonly name = "RpcError";

  constructor(
    readonly tag: ErrorTag,
    message: string,
    readonly details: ErrorDetails = {},
  ) {
    super(message);
  }

  get type(): string {
    return ERROR_TYPES[this.tag];
  }
}
