// The package's entry point, for programs that do not speak MCP.
import { watchConfig } from "../config/config.js";
import type { Preview } from "../ir/report/preview.js";
import type { OperationIr } from "../ir/schema.js";
import { Client } from "./client.js";
import type { Wait } from "./reports.js";
import type { Validation } from "./requests.js";

export { UserError } from "../config/user-error.js";
export type { IrError } from "../ir/errors.js";
export type { Delta, Report, Status } from "../ir/report/report.js";
export { type Context, operationIrSchema, type Rollout } from "../ir/schema.js";
export type { OperationIr, Preview, Validation, Wait };

/** One operation, or several that succeed or are undone as a whole. */
export type Request = OperationIr | readonly OperationIr[];

/** A request that is refused or fails gives a report; only trouble with naim itself throws. */
export interface Naim {
  validate(request: Request, checkPreconditions?: boolean): Promise<Validation>;
  dryRun(request: Request): Promise<Preview>;
  execute(request: Request, wait?: Wait): Promise<Preview>;
  report(id: string, wait?: Wait): Promise<Preview>;
  undo(id: string, wait?: Wait): Promise<Preview>;
  /** Transactions go on without it. */
  close(): Promise<void>;
}

/** Acts as the command line does, and finds the configuration in the same way if `file` is not given. */
export function connect(file?: string): Naim {
  const config = watchConfig(file);
  config();
  return Client.open(config);
}
