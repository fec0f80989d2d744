// Temporal's own warnings, in naim's log. Of their details only those that name the work are kept.
import { DefaultLogger, type LogEntry } from "@temporalio/worker";
import { log } from "../lib/telemetry/log.js";

function write({ level, message, meta = {} }: LogEntry): void {
  const { workflowId, activityType, attempt, error } = meta;
  // A transaction that was undone ends its workflow as failed on purpose, and has been logged.
  if (message === "Workflow failed" && meta.workflowType === "transaction" && error?.nonRetryable) return;
  log[level === "ERROR" ? "error" : "warn"]({ workflow: workflowId, step: activityType, attempt, error }, message);
}

export const temporalLog = new DefaultLogger("WARN", write);
