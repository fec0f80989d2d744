import { type IrError, listNames } from "../../lib/ir/errors.js";
import { type Line, paint } from "../terminal/lines.js";

const MOST_ERRORS = 100;

function errorLines({ error_type, field_path, message, expected, devices }: IrError): Line[] {
  const where = [field_path && ` at ${field_path}`, devices && ` on ${listNames(devices, 20)}`].filter(Boolean);
  return [
    [paint("red", error_type), `${where.join("")}: ${message}`],
    ...(expected ? [[paint("dim", "  expected: "), expected]] : []),
  ];
}

export function problemLines(outcome: { errors: readonly IrError[]; warnings: readonly string[] }): Line[] {
  const hidden = outcome.errors.length - MOST_ERRORS;
  return [
    ...outcome.errors.slice(0, MOST_ERRORS).flatMap(errorLines),
    ...(hidden > 0 ? [`… and ${hidden} more. Add --json to see them all.`] : []),
    ...outcome.warnings.map((warning) => [paint("yellow", "warning: "), warning]),
  ];
}
