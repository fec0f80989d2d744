// The six tools. None approves or resolves: that takes a person.
import type { CallToolResult, Tool } from "@modelcontextprotocol/server";
import type { Client } from "../../lib/client/client.js";
import type { Wait } from "../../lib/client/reports.js";
import type { Service } from "../service.js";
import { type Arguments, inputSchema } from "./arguments.js";
import { getContext } from "./context.js";
import { CONTEXT, REPORT, TRANSACTION, VALIDATION } from "./output-schemas.js";
import { dryRun, execute, getTransaction, undo, validate } from "./transactions.js";

export interface Call {
  readonly service: Service;
  readonly client: Client;
  readonly wait: Wait;
}

export interface ToolDefinition extends Tool {
  readonly run: (call: Call, args: Arguments) => Promise<CallToolResult>;
}

// The devices are a closed set: the inventory.
const READS = { readOnlyHint: true, destructiveHint: false, idempotentHint: true, openWorldHint: false };
const WRITES = { readOnlyHint: false, destructiveHint: true, idempotentHint: false, openWorldHint: false };

export const TOOLS: readonly ToolDefinition[] = [
  {
    name: "execute_operation_ir",
    title: "Read or change devices",
    description:
      "Reads or changes network devices. A change reaches all its devices or none, and the report says which. " +
      "First read the node's view with get_context, and preview a write with dry_run_operation_ir.",
    inputSchema: inputSchema(["operation_ir"], ["wait_seconds"]),
    outputSchema: REPORT,
    annotations: WRITES,
    run: execute,
  },
  {
    name: "validate_operation_ir",
    title: "Validate a request",
    description:
      "Checks a request against the devices' models, and returns every error with what was expected. Never writes.",
    inputSchema: inputSchema(["operation_ir"], ["check_preconditions"]),
    outputSchema: VALIDATION,
    annotations: READS,
    run: validate,
  },
  {
    name: "dry_run_operation_ir",
    title: "Preview a change",
    description:
      "Reads the devices and shows what a request would change, its side effects, and how it would be undone. Never writes.",
    inputSchema: inputSchema(["operation_ir"]),
    outputSchema: REPORT,
    annotations: READS,
    run: dryRun,
  },
  {
    name: "get_transaction",
    title: "Get a transaction's report",
    description:
      "Returns a transaction's report, or a further page of it. With wait_seconds, waits for one that is running. " +
      "With no id, lists your recent transactions.",
    inputSchema: inputSchema([], ["transaction_id", "wait_seconds", "cursor"]),
    outputSchema: TRANSACTION,
    annotations: READS,
    run: getTransaction,
  },
  {
    name: "undo_transaction",
    title: "Undo a transaction",
    description:
      "Stops and undoes a running transaction. For a finished one, applies its inverse as a new transaction, " +
      "unless the data has changed since.",
    inputSchema: inputSchema(["transaction_id"]),
    outputSchema: REPORT,
    annotations: WRITES,
    run: undo,
  },
  {
    name: "get_context",
    title: "Find devices and what they can do",
    description:
      "Start here. With no arguments: the devices. With query: the nodes that match. With path: a node's view, with " +
      "its fields, types, constraints and an example request. It shows the model; for a device's data, execute a get.",
    inputSchema: inputSchema([], ["device", "path", "query"]),
    outputSchema: CONTEXT,
    annotations: READS,
    run: getContext,
  },
];
