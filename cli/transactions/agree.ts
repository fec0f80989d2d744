// A person agrees to what was on the screen, so that is compared with what is about to happen, and with what did.
import { isDeepStrictEqual } from "node:util";
import { UsageError, UserError } from "../../lib/config/user-error.js";
import { listNames } from "../../lib/ir/errors.js";
import type { Preview } from "../../lib/ir/report/preview.js";
import type { Delta } from "../../lib/ir/report/report.js";
import { reportLines } from "../render/report.js";
import { canAsk, confirm } from "../terminal/ask.js";
import { paint, write } from "../terminal/lines.js";
import { live } from "../terminal/live.js";

export function requireSomeoneToAsk(command: string): void {
  if (!canAsk()) throw new UsageError(`"naim ${command}" asks first, and standard input is not a terminal. Add --yes.`);
}

export async function requireYes(question: string): Promise<void> {
  if (!(await confirm(question))) throw new UserError("You said no, so nothing was done.");
}

/** Each device's changes, however the report groups them. */
function changesOf({ delta = [], details }: Preview): Map<string, Set<string>> {
  const results = Object.values(details).flatMap((step) => step.results);
  const rows = [...delta, ...results.map(({ devices, delta: changes = [] }) => ({ devices, changes }))];
  const byDevice = new Map<string, Set<string>>();
  for (const { devices, changes } of rows) {
    const texts = changes.map(({ path, before, after }: Delta) => JSON.stringify([path, before, after]));
    for (const device of texts.length > 0 ? devices : []) {
      const known = byDevice.get(device) ?? new Set();
      for (const text of texts) known.add(text);
      byDevice.set(device, known);
    }
  }
  return byDevice;
}

function differingDevices(shown: Preview, now: Preview): string[] {
  const [before, after] = [changesOf(shown), changesOf(now)];
  return [...new Set([...before.keys(), ...after.keys()])].filter(
    (device) => !isDeepStrictEqual(before.get(device), after.get(device)),
  );
}

function isSame(shown: Preview, now: Preview): boolean {
  const gist = ({ status, summary, targets }: Preview): unknown => [status, summary, targets];
  return isDeepStrictEqual(gist(shown), gist(now)) && differingDevices(shown, now).length === 0;
}

/**
 * Shows what `look` gives and asks. An answer can take minutes, so it looks again, and asks again if that differs.
 * Returns the last look, which the person has agreed to if its status is `expected`.
 */
export async function agree(
  question: string,
  expected: Preview["status"],
  look: () => Promise<Preview>,
  brief = true,
): Promise<Preview> {
  let shown = await live("Looking", look);
  while (shown.status === expected) {
    write(process.stderr, reportLines(shown, brief));
    await requireYes(question);
    const now = await live("Looking again", look);
    if (isSame(shown, now)) break;
    write(process.stderr, [paint("yellow", "That has changed since it was shown, so nothing was done yet.")]);
    shown = now;
  }
  return shown;
}

/** A device may store a value in another form, or be edited in the moment after the last look. */
export function withDeviations(report: Preview, shown: Preview | undefined): Preview {
  const devices = shown && report.status === "success" ? differingDevices(shown, report) : [];
  if (devices.length === 0) return report;
  const warning =
    `On ${listNames(devices)} the change as read back is not the one that was shown. ` +
    `Check it, and take it back with "naim undo ${report.transaction_id}" if it is wrong.`;
  return { ...report, warnings: [...report.warnings, warning] };
}
