// The members of `context` that apply to a transaction as a whole.
import { isDeepStrictEqual } from "node:util";
import { type IrError, irError } from "../errors.js";
import type { Context, ExecutionMode, Rollout } from "../schema.js";

export interface Settings {
  readonly id: string | undefined;
  readonly mode: ExecutionMode;
  readonly timeout: number | undefined;
  readonly rollout: Rollout | undefined;
  /** Milliseconds since the epoch. */
  readonly notBefore: number | undefined;
  readonly notAfter: number | undefined;
}

export interface Stated {
  readonly pointer: string;
  readonly ir: { readonly context?: Context };
}

/** A time with no offset would mean different things on different machines. */
const RFC_3339 = /^(\d{4}-\d\d-\d\d)[T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)$/i;

function parseTime(text: string): number {
  const day = RFC_3339.exec(text)?.[1];
  // Date.parse takes 30 February for a day in March.
  return day && new Date(day).toJSON()?.startsWith(day) ? Date.parse(text) : NaN;
}

export function readSettings(members: readonly Stated[], errors: IrError[]): Settings {
  function agreed<Name extends keyof Context>(name: Name): { value?: Context[Name]; at: string } {
    const [first, ...others] = members
      .map(({ pointer, ir }) => ({ value: ir.context?.[name], at: `${pointer}/context/${name}` }))
      .filter(({ value }) => value !== undefined);
    const dissent = others.find(({ value }) => !isDeepStrictEqual(value, first?.value));
    if (dissent) {
      const message = `The operations of one transaction disagree on ${name}`;
      errors.push(irError("invalid_request", dissent.at, message, `${JSON.stringify(first?.value)}, or leave it out`));
    }
    return first ?? { at: "" };
  }

  function time(name: "not_before" | "not_after"): number | undefined {
    const { value, at } = agreed(name);
    const parsed = value === undefined ? undefined : parseTime(value);
    if (!Number.isNaN(parsed)) return parsed;
    errors.push(
      irError("invalid_request", at, `${name} is not a time with an offset`, "RFC 3339, such as 2030-01-31T22:00:00Z"),
    );
    return undefined;
  }

  const [notBefore, notAfter] = [time("not_before"), time("not_after")];
  if (notBefore !== undefined && notAfter !== undefined && notAfter <= notBefore) {
    errors.push(
      irError("invalid_request", agreed("not_after").at, "The window ends before it starts", "a time after not_before"),
    );
  }
  return {
    id: agreed("transaction_id").value,
    mode: agreed("execution_mode").value ?? "apply",
    timeout: agreed("timeout").value,
    rollout: agreed("rollout").value,
    notBefore,
    notAfter,
  };
}
