// What the tools return. No member is required: a call that fails has only `error`, and a page has only its share.
import type { Tool } from "@modelcontextprotocol/server";
import { STATUSES, STEP_STATUSES } from "../../lib/ir/report/report.js";

type Properties = Record<string, object>;

const string = { type: "string" };
const text = (description: string): object => ({ ...string, description });
const arrayOf = (items: object): object => ({ type: "array", items });
const objectOf = (properties: Properties): object => ({ type: "object", properties });
const rows = (description: string): object => ({ ...arrayOf({ type: "object" }), description });

const output = (properties: Properties): Tool["outputSchema"] => ({
  type: "object",
  properties: { ...properties, error: text("Why the call could not be carried out. It is then the only member.") },
});

const status = { ...string, enum: STATUSES };

const findings = {
  errors: arrayOf(
    objectOf({
      error_type: string,
      field_path: text("A JSON Pointer into operation_ir."),
      message: string,
      expected: string,
      devices: arrayOf(string),
      view: text("The view to read."),
    }),
  ),
  warnings: arrayOf(string),
  question: text("Stop correcting the request, and ask the user this."),
};

const step = objectOf({
  status: { ...string, enum: STEP_STATUSES },
  operation: string,
  target: string,
  error: string,
  results: rows("For the devices that fared alike: status, datastore, and delta, data, output or error."),
});

const report = {
  transaction_id: string,
  status,
  summary: string,
  details: { type: "object", description: "step_1, step_2 and so on: one per operation.", additionalProperties: step },
  ...findings,
  left: rows("What is not as it was, and why."),
  workflow_url: string,
  next_cursor: text("Pass it to get_transaction for the next page."),
  continues: text("A JSON Pointer to the innermost value that began on an earlier page."),
};

const preview = {
  delta: rows("What would change."),
  targets: rows("The resolved targets."),
  values: rows("The values, with expressions evaluated."),
  datastore: rows("The selected datastore and its safety net."),
  preconditions: rows("Each check, and how it came out."),
  messages: rows("A summary of the protocol messages."),
  compensation: rows("How it would be undone."),
  side_effects: rows("The known side effects."),
  limitations: arrayOf(string),
};

export const REPORT = output({ ...report, ...preview });

export const TRANSACTION = output({
  ...report,
  ...preview,
  transactions: arrayOf(objectOf({ transaction_id: string, status, created_at: string, summary: string })),
});

export const VALIDATION = output({
  valid: { type: "boolean" },
  ...findings,
  preconditions: { ...string, enum: ["satisfied", "failed", "not_checked"] },
});

export const CONTEXT = output({
  devices: arrayOf(objectOf({ name: string, groups: arrayOf(string), view: string })),
  total: { type: "integer", description: "How many devices there are." },
  next: text("The link to more devices."),
  text: text("A view, search hits or the schema."),
});
