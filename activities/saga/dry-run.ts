// A dry run makes the plan that would be applied, with no lease, and shows it instead of storing it.
import { mergeErrors } from "../../lib/ir/errors.js";
import type { Fleet } from "../../lib/ir/fleet.js";
import type { Layout } from "../../lib/ir/plan/stages.js";
import type { Unit, WriteWork } from "../../lib/ir/plan/unit.js";
import { unplanned } from "../../lib/ir/report/build.js";
import { LIMITATIONS, planParts, type Preview, previewSummary } from "../../lib/ir/report/preview.js";
import { scrub, secretKeys } from "../../lib/ir/scrub.js";
import { redact } from "../../lib/model/annotations/secret.js";
import { toEdits } from "../../lib/model/data/diff.js";
import { nodeAt } from "../../lib/model/data/path.js";
import type { Drafter } from "./drafting.js";
import type { Survey } from "./survey.js";

/** Each commit's exact message, but for secret values. */
async function wireMessages(survey: Survey, fleet: Fleet, units: readonly Unit[]): Promise<Map<Unit, string>> {
  const messages = new Map<Unit, string>();
  const commits = units.filter((unit): unit is Unit<WriteWork> => unit.role === "write" && unit.changes.length > 0);
  await survey.onEach(new Set(commits.map(({ device }) => device)), async (session, device) => {
    for (const unit of commits.filter((each) => each.device === device)) {
      const model = fleet.open(unit.model);
      const edits = toEdits(model, unit.changes).map((edit) => ({
        ...edit,
        value: edit.value === undefined ? undefined : redact(nodeAt(model, edit.path), edit.value),
      }));
      const keys = edits.flatMap(({ path }) => secretKeys(model, path));
      messages.set(unit, scrub(session.showEdit(model, unit.datastore, edits), keys));
    }
  });
  return messages;
}

export async function dryRun(id: string, drafter: Drafter, survey: Survey, layout: Layout): Promise<Preview> {
  const { errors, warnings, fleet, preview } = await drafter.draft(survey, layout);
  const report = unplanned(id, drafter.steps, mergeErrors(errors), warnings);
  if (errors.length > 0 || !fleet) return { ...report, ...preview?.() };
  const wire = drafter.wire ? await wireMessages(survey, fleet, layout.units) : undefined;
  const parts = {
    ...preview?.(),
    ...planParts(layout.units, fleet, (unit) => wire?.get(unit)),
    limitations: LIMITATIONS.dryRun,
  };
  const unread = Array.from(survey.failures, ([device, { message }]) => `${device} cannot be read: ${message}`);
  return {
    ...report,
    status: "previewed",
    summary: previewSummary(parts),
    details: {},
    warnings: [...warnings, ...unread],
    ...parts,
  };
}
