// `naim validate`.
import type { Command } from "commander";
import type { Validation } from "../../lib/client/requests.js";
import { readDataFile } from "../../lib/config/read-file.js";
import { count } from "../../lib/ir/report/report.js";
import { withClient } from "../connect.js";
import { markFailed } from "../output.js";
import { problemLines } from "../render/problems.js";
import { type Line, paint, printLines } from "../terminal/lines.js";

const PRECONDITIONS: Record<Validation["preconditions"], string> = {
  satisfied: "Its preconditions hold.",
  failed: "A precondition does not hold.",
  not_checked: "Preconditions were not checked.",
};

function verdict({ valid, errors, preconditions }: Validation): Line {
  return valid
    ? [paint("green", "Valid."), ` ${PRECONDITIONS[preconditions]}`]
    : [paint("red", "Not valid:"), ` ${count(errors.length, "error")}.`];
}

export function validate(file: string, options: { checkPreconditions?: boolean }, command: Command): Promise<void> {
  return withClient(command, async (client, json) => {
    const validation = await client.validate(readDataFile(file), options.checkPreconditions);
    printLines(json, validation, () => [...problemLines(validation), verdict(validation)]);
    if (!validation.valid) markFailed();
  });
}
