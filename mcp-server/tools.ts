// The six tools. Their input schemas stay plain, since hosts differ in how much of JSON Schema they accept.
import type { CallToolResult, Tool } from "@modelcontextprotocol/sdk/types.js";
import type { Client } from "../lib/client/client.js";
import { SCHEMA_URI } from "../lib/ir/schema.js";
import { getContext } from "./context.js";
import { reportResult, result, validationResult } from "./results.js";

/** Below the 60 s after which many hosts give up on a call. */
const DEFAULT_WAIT_SECONDS = 30;
const RECENT = 20;

export interface Arguments {
  readonly operation_ir?: unknown;
  readonly wait_seconds?: number;
  readonly check_preconditions?: boolean;
  readonly transaction_id?: string;
  readonly cursor?: string;
  readonly device?: string;
  readonly path?: string;
  readonly query?: string;
}

export interface ToolDefinition extends Tool {
  run(client: Client, args: Arguments, signal: AbortSignal): Promise<CallToolResult>;
}

const operation_ir = {
  description: `One operation {operation, target, values, context}, or an array that succeeds or is undone as a whole. See ${SCHEMA_URI}.`,
};
const wait_seconds = {
  type: "number",
  minimum: 0,
  maximum: 3600,
  description: 'How long to wait for the result before returning "running".',
};
const transaction_id = { type: "string" };

const input = (properties: Record<string, object>, required: string[] = []): Tool["inputSchema"] => ({
  type: "object",
  properties,
  required,
  additionalProperties: false,
});

export const TOOLS: readonly ToolDefinition[] = [
  {
    name: "execute_operation_ir",
    description:
      "Reads or changes network devices. A change reaches all its devices or none, and the report says which.",
    inputSchema: input({ operation_ir, wait_seconds }, ["operation_ir"]),
    annotations: { readOnlyHint: false, destructiveHint: true },
    run: async (client, args, signal) =>
      reportResult(
        await client.execute(args.operation_ir, { seconds: args.wait_seconds ?? DEFAULT_WAIT_SECONDS, signal }),
      ),
  },
  {
    name: "validate_operation_ir",
    description:
      "Checks a request against the devices' models, and returns every error with what was expected. Never writes.",
    inputSchema: input(
      { operation_ir, check_preconditions: { type: "boolean", description: "Also read the devices." } },
      ["operation_ir"],
    ),
    annotations: { readOnlyHint: true },
    run: async (client, args) => validationResult(await client.validate(args.operation_ir, args.check_preconditions)),
  },
  {
    name: "dry_run_operation_ir",
    description:
      "Reads the devices and shows what a request would change, its side effects, and how it would be undone. Never writes.",
    inputSchema: input({ operation_ir }, ["operation_ir"]),
    annotations: { readOnlyHint: true },
    run: async (client, args, signal) =>
      reportResult(await client.dryRun(args.operation_ir, { seconds: DEFAULT_WAIT_SECONDS, signal })),
  },
  {
    name: "get_transaction",
    description: "A transaction's report, or a further page of it. With no id, the recent transactions.",
    inputSchema: input({
      transaction_id,
      wait_seconds,
      cursor: { type: "string", description: "The next_cursor of the page before." },
    }),
    annotations: { readOnlyHint: true },
    async run(client, { transaction_id: id, wait_seconds: seconds = 0, cursor }, signal) {
      if (id !== undefined) return reportResult(await client.report(id, { seconds, signal }), cursor);
      const transactions = await client.recent(RECENT);
      return result(
        { transactions },
        transactions
          .map((each) => `${each.transaction_id} ${each.created_at} ${each.status}: ${each.summary}`)
          .join("\n") || "None yet.",
      );
    },
  },
  {
    name: "undo_transaction",
    description:
      "Stops and undoes a running transaction. For a finished one, applies its inverse, unless the data has changed since.",
    inputSchema: input({ transaction_id }, ["transaction_id"]),
    annotations: { readOnlyHint: false, destructiveHint: true },
    run: async (client, args, signal) =>
      reportResult(await client.undo(args.transaction_id ?? "", { seconds: DEFAULT_WAIT_SECONDS, signal })),
  },
  {
    name: "get_context",
    description:
      "What can be read and written. With nothing: the devices. With device and path: the view of a node. With device and query: matching nodes.",
    inputSchema: input({
      device: { type: "string" },
      path: { type: "string", description: "Such as interfaces/interface." },
      query: { type: "string", description: "Words, such as: bgp hold time." },
    }),
    annotations: { readOnlyHint: true },
    run: getContext,
  },
];
