// Step 2, Approve. A plan that needs approval is only shown. What runs is planned anew once a person has agreed,
// and must be the same.
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import type { Config } from "../../lib/config/config.js";
import { readDataFile } from "../../lib/config/read-file.js";
import { stampOf } from "../../lib/config/sources.js";
import { UserError } from "../../lib/config/user-error.js";
import { reasonsToHold, substanceOf } from "../../lib/ir/approval/policy.js";
import type { Policy } from "../../lib/ir/approval/policy-schema.js";
import { validate } from "../../lib/ir/approval/policy.validator.js";
import { fail } from "../../lib/ir/errors.js";
import { UNTOUCHED } from "../../lib/ir/journal.js";
import type { Gate } from "../../lib/ir/messages.js";
import { acts } from "../../lib/ir/plan/stages.js";
import type { Unit } from "../../lib/ir/plan/unit.js";
import { buildReport } from "../../lib/ir/report/build.js";
import { planParts, type Preview } from "../../lib/ir/report/preview.js";
import type { Plan, Transaction } from "../../lib/ir/transaction.js";
import { missingApprovers } from "../../lib/store/approvers.js";
import type { Dependencies } from "../dependencies.js";
import type { Draft } from "./drafting.js";

/** Built code lies one level deeper than its source. */
export const DEFAULT_POLICY =
  ["../../policy/default.yaml", "../../../policy/default.yaml"]
    .map((path) => fileURLToPath(new URL(path, import.meta.url)))
    .find(existsSync) ?? "";

let loaded: { readonly stamp: string; readonly policy: Policy } | undefined;

export function loadPolicy(file: string): Policy {
  const stamp = `${file} ${stampOf(file)}`;
  if (loaded?.stamp === stamp) return loaded.policy;
  const data = readDataFile(file);
  if (!validate(data)) {
    const faults = (validate.errors ?? []).map(({ instancePath, message, params }) =>
      `${instancePath || "/"} ${message} ${params.additionalProperty ?? ""}`.trim(),
    );
    throw new UserError(
      `The approval policy ${file} is wrong: ${faults.join("; ")}. No write runs until it is corrected.`,
    );
  }
  loaded = { stamp, policy: data as Policy };
  return loaded.policy;
}

function policyOf({ approval: { policy = DEFAULT_POLICY } }: Config): Policy {
  return policy === "none" ? { version: 1, rules: [] } : loadPolicy(policy);
}

/** The gate that the plan must wait at, if any. Throws if what was approved is no longer what would happen. */
export async function seekApproval(
  { store, config }: Dependencies,
  transaction: Transaction,
  plan: Plan,
  units: readonly Unit[],
  { fleet, preview }: Draft,
): Promise<Gate | undefined> {
  const { key, state } = transaction;
  const open = store.models.opener(config());
  const reasons = units.some(acts) ? reasonsToHold(policyOf(config()), units, open) : [];
  if (reasons.length === 0 && !state.approved) return undefined;
  const digest = store.mac(substanceOf(plan.outline, units));
  if (state.approved === digest) return undefined;
  if (state.approved)
    fail(
      "not_approved",
      "",
      "The approval has lapsed, because the delta is no longer the one that was approved",
      "the same request again, for a new approval",
    );
  const obstacle = missingApprovers(config());
  if (obstacle) fail("not_approved", "", `${reasons[0]}. ${obstacle}`, "a correction by the operator");
  const since = Date.now();
  const gate: Gate = { kind: "approval", stage: 0, since, until: since + config().approval.expiry * 1000 };
  const proposed = {
    ...transaction,
    status: "awaiting_approval" as const,
    state: { ...state, behind: undefined, digest, reasons, gate },
  };
  const report = buildReport(
    { transaction: proposed, plan, entries: units.map((unit) => ({ unit, journal: UNTOUCHED })), open },
    false,
  );
  // The delta is not all that a person agrees to: there are an rpc's input, the checks and the compensation.
  const { values, preconditions, side_effects } = preview?.() ?? {};
  const { messages, compensation } = fleet ? planParts(units, fleet) : {};
  const proposal: Preview = { ...report, values, preconditions, side_effects, messages, compensation };
  await store.transactions.propose(key, proposal, { ...proposed.state, gate: undefined });
  return gate;
}
