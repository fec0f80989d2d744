import type { ErrorTag } from "./rpc-error.js";

/** A step of the protocol, as faults and the log see it. */
export interface Request {
  /**
   * "connect", "login", "hello", or the name of an operation, rpc or action.
   * A confirming commit is "confirm"; every other commit is "commit".
   */
  readonly name: string;
  /** 0 for a connect or login. */
  readonly session: number;
  /** The message as it arrived; empty for a connect, login or hello. */
  readonly xml: string;
}

export type FaultAction =
  /** Closes the connection. */
  | "drop"
  /** Closes the client's end only: the session and its locks stay until kill-session or a reboot. */
  | "half-open"
  /** Never answers. */
  | "hang"
  | "refuse"
  | "reboot"
  | "ok-but-ignore";

export interface Fault {
  /** A request's name, or a test for it. */
  readonly on: string | ((request: Request) => boolean);
  /** The first match that it strikes, counted from now. Default 1. */
  readonly nth?: number;
  /** How many matches in a row it strikes. Default 1. */
  readonly times?: number;
  /** Before the device acts (the default), or between that and its reply. */
  readonly when?: "before" | "after";
  /** A callback holds the request or reply until it settles, and may return an action to follow. */
  readonly do: FaultAction | ((request: Request) => Promise<FaultAction | void> | FaultAction | void);
  /** The error-tag for "refuse". Default operation-failed. */
  readonly tag?: ErrorTag;
}

export interface InjectedFault {
  /** How often it has struck. */
  readonly fired: number;
  remove(): void;
}

export interface Strike {
  readonly action: FaultAction;
  readonly tag: ErrorTag;
}

/** The faults that wait on one device. */
export class Faults {
  readonly #armed = new Set<{ fault: Fault; matches: number; fired: number }>();

  add(fault: Fault): InjectedFault {
    const entry = { fault, matches: 0, fired: 0 };
    this.#armed.add(entry);
    return {
      get fired() {
        return entry.fired;
      },
      remove: () => void this.#armed.delete(entry),
    };
  }

  clear(): void {
    this.#armed.clear();
  }

  /** Runs the callbacks that are due, up to the first fault that asks for an action. */
  async strike(request: Request, when: "before" | "after"): Promise<Strike | undefined> {
    const due = [...this.#armed].filter(
      (entry) => matches(entry.fault, request, when) && ++entry.matches >= (entry.fault.nth ?? 1),
    );
    for (const entry of due) {
      const { fault } = entry;
      // Another session may have used it up while an earlier callback ran.
      if (!this.#armed.has(entry)) continue;
      if (++entry.fired >= (fault.times ?? 1)) this.#armed.delete(entry);
      const action = typeof fault.do === "function" ? await fault.do(request) : fault.do;
      if (typeof action === "string") return { action, tag: fault.tag ?? "operation-failed" };
    }
    return undefined;
  }
}

function matches(fault: Fault, request: Request, when: "before" | "after"): boolean {
  if ((fault.when ?? "before") !== when) return false;
  return typeof fault.on === "string" ? fault.on === request.name : fault.on(request);
}
