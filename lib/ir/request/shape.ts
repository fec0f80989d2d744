// Checks one operation against the JSON Schema, and words Ajv's findings for an agent.
import type { ErrorObject } from "ajv";
import { nearest } from "../../model/nearest.js";
import { type IrError, irError, pointer } from "../errors.js";
import type { OperationIr } from "../schema.js";
import { validate } from "./operation.validator.js";

const CONTEXT_MEMBERS = new Set(["device", "datastore", "transaction_id", "timeout", "execution_mode", "rollout"]);

function unknownMember(at: string, member: string, known: string[]): IrError {
  const close = nearest(member, known);
  const misplaced = CONTEXT_MEMBERS.has(member) && known.includes("context");
  const expected = misplaced ? `context.${member}` : `one of: ${(close.length > 0 ? close : known).join(", ")}`;
  return irError("unsupported_extension", pointer(at, member), `Operation IR has no member "${member}" here`, expected);
}

function explain(base: string, { instancePath, keyword, params, parentSchema, message }: ErrorObject): IrError {
  const at = base + instancePath;
  const subject = instancePath.slice(1).replaceAll("/", ".") || "An operation";
  switch (keyword) {
    case "required": {
      const member = String(params.missingProperty);
      const schema = parentSchema?.properties[member];
      const expected = schema.enum ? `one of: ${schema.enum.join(", ")}` : schema.description;
      return irError("missing_required_field", pointer(at, member), `"${member}" is required`, expected);
    }
    case "additionalProperties":
      return unknownMember(at, String(params.additionalProperty), Object.keys(parentSchema?.properties ?? {}));
    case "enum":
      return irError(
        "invalid_request",
        at,
        `${subject} has an unknown value`,
        `one of: ${params.allowedValues.join(", ")}`,
      );
    default:
      return irError(
        "invalid_request",
        at,
        `${subject} ${message}`,
        parentSchema?.description ?? String(message).replace("must be ", ""),
      );
  }
}

/** Without one of these, the rest would be judged wrongly. */
const ESSENTIAL = /^(|operation|target|insert|context|context\/(device|module))$/;

/** The operation without its faulty members, so that the rest can be checked in the same try. */
export function soundPart(operation: unknown, faults: readonly IrError[], at: string): OperationIr | undefined {
  if (faults.length === 0) return operation as OperationIr;
  const faulty = new Set(
    faults.map(({ field_path }) => /^\/(context\/[^/]*|[^/]*)/.exec(field_path.slice(at.length))?.[1] ?? ""),
  );
  if ([...faulty].some((member) => ESSENTIAL.test(member))) return undefined;
  const without = (members: object, prefix: string): object =>
    Object.fromEntries(Object.entries(members).filter(([member]) => !faulty.has(pointer(prefix, member).slice(1))));
  const { context = {}, ...rest } = operation as OperationIr;
  return { ...without(rest, ""), context: without(context, "/context") } as OperationIr;
}

export function checkShape(operation: unknown, at: string): IrError[] {
  return validate(operation) ? [] : (validate.errors ?? []).map((error) => explain(at, error));
}
