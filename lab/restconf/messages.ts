// Requests, answers and errors (RFC 8040 section 7).
import type { IncomingHttpHeaders } from "node:http";
import { formatPath } from "../../lib/model/data/path.js";
import type { Data, Tree } from "../../lib/model/data/tree.js";
import type { Router } from "../router.js";
import { type ErrorTag, RpcError } from "../rpc-error.js";

/** Not the usual one, so that a client has to discover it. */
export const ROOT = "/top/restconf";
export const YANG_JSON = "application/yang-data+json";

/** One request, on its way through the device. */
export interface Call {
  readonly router: Router;
  readonly method: string;
  /** Still percent-encoded. */
  readonly path: string;
  readonly query: URLSearchParams;
  readonly headers: IncomingHttpHeaders;
  readonly body: string;
  afterReply(effect: () => void): void;
}

export interface Answer {
  readonly status: number;
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: Tree | string;
}

/** A refusal whose status does not follow from its tag. */
export class StatusError extends RpcError {
  constructor(
    readonly status: number,
    tag: ErrorTag,
    message: string,
  ) {
    super(tag, message);
  }
}

export const notFound = (): RpcError => new StatusError(404, "invalid-value", "There is no such resource");

const STATUS: Partial<Record<ErrorTag, number>> = {
  "in-use": 409,
  "access-denied": 403,
  "lock-denied": 409,
  "resource-denied": 409,
  "data-exists": 409,
  "data-missing": 409,
  "operation-not-supported": 501,
  "operation-failed": 412,
};

/** Anything but a refusal is a bug in the lab or in a fault's callback, and must not pass for the device's answer. */
export function refusalOf({ profile }: Router, thrown: unknown): { status: number; errors: Tree } {
  const all: unknown[] = thrown instanceof AggregateError ? thrown.errors : [thrown];
  if (!all.every((each) => each instanceof RpcError)) throw thrown;
  const error = all.map(({ type, tag, message, details: { appTag, path } }) => ({
    "error-type": type,
    "error-tag": tag,
    ...(appTag && { "error-app-tag": appTag }),
    ...(path && { "error-path": formatPath(path) }),
    "error-message": message,
  }));
  return {
    status: all[0] instanceof StatusError ? all[0].status : (STATUS[all[0]!.tag] ?? 400),
    errors: { error: profile.unwrapsSingleEntries && error.length === 1 ? error[0]! : error },
  };
}

export function errorAnswer(router: Router, thrown: unknown): Answer {
  const { status, errors } = refusalOf(router, thrown);
  return { status, body: { "ietf-restconf:errors": errors } };
}

/** The content of a message whose one member must be `name`. */
export function onlyMember(message: unknown, name: string): Data {
  const [first, second] = Object.entries((message ?? {}) as Tree);
  if (first?.[0] === name && !second) return first[1];
  throw new RpcError("malformed-message", `The message must have the one member ${name}`);
}

export function bodyOf({ body }: Call, name: string): Data {
  try {
    return onlyMember(JSON.parse(body), name);
  } catch (error) {
    throw error instanceof SyntaxError ? new RpcError("malformed-message", "Unreadable JSON") : error;
  }
}
