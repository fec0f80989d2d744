// `naim doc check-data`: judges a whole configuration in the JSON of RFC 7951.
import { formatPath } from "../../lib/model/data/path.js";
import { openModel } from "../../lib/model/open-model.js";
import { validateConfig } from "../../lib/model/validate/whole.js";
import { markFailed, print } from "../output.js";
import { readJson } from "./read-json.js";

const MOST_LINES = 100;

interface Outcome {
  readonly valid: boolean;
  readonly errors: readonly { tag: string; path: string; message: string; expected: string }[];
  readonly unchecked: readonly string[];
}

export function checkData(docDir: string, file: string, json: boolean): void {
  const { problems, violations, unchecked } = validateConfig(openModel(docDir), readJson(file));
  const errors = [
    ...problems.map(({ pointer, ...problem }) => ({ ...problem, path: `/${pointer.join("/")}` })),
    ...violations.map((violation) => ({ ...violation, path: formatPath(violation.path) })),
  ];
  if (errors.length > 0) markFailed();
  print<Outcome>(json, { valid: errors.length === 0, errors, unchecked }, (outcome) => describe(file, outcome));
}

function describe(file: string, { valid, errors, unchecked }: Outcome): string {
  const count = errors.length === 1 ? "1 error" : `${errors.length} errors`;
  const more = errors.length > MOST_LINES ? " Add --json to see them all." : "";
  return [
    ...errors.slice(0, MOST_LINES).map(({ path, message, expected }) => `${path}: ${message}\n  expected: ${expected}`),
    ...unchecked.map((constraint) => `Not checked: ${constraint}`),
    valid
      ? `${file} is valid${unchecked.length > 0 ? ", as far as it could be checked" : ""}.`
      : `${file} has ${count}.${more}`,
  ].join("\n");
}
