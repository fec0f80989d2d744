import type { Value } from "../data/tree.js";
import { memo } from "../memo.js";
import type { SchemaNode } from "../schema.js";
import { type Codec, lexical, READINGS, Refusal } from "./codec.js";
import { formatInstanceIdentifier, parseInstanceIdentifier } from "./instance-identifier.js";
import { memberTypes } from "./leafref.js";
import { bitsCodec, booleanCodec, emptyCodec, enumerationCodec, identityrefCodec } from "./named.js";
import { numberCodec } from "./number.js";
import { binaryCodec, stringCodec } from "./string.js";
import { holdsXPath, xpathCodec } from "./xpath-value.js";
import type { YangType } from "./yang-type.js";

const codecsOf = memo((node: SchemaNode) =>
  memberTypes(node).map((type) => ({ type, codec: memberCodec(type, node) })),
);

export const codecOf: (node: SchemaNode) => Codec = memo((node) => {
  const [only, ...others] = codecsOf(node).map(({ codec }) => codec);
  if (!only) return () => new Refusal(`is a value, which a ${node.kind} does not have`);
  return others.length ? unionCodec([only, ...others]) : only;
});

/** Which of the node's member types a canonical value has. */
export function typeOfValue(node: SchemaNode, value: Value): YangType | undefined {
  const members = codecsOf(node);
  if (members.length === 1) return members[0]?.type;
  return members.find(({ codec }) => !(codec(value, READINGS.strict) instanceof Refusal))?.type;
}

export function memberCodec(type: YangType, node: SchemaNode): Codec {
  switch (type.base) {
    case "string":
      return holdsXPath(type) ? xpathCodec(type, node.model, stringCodec(type)) : stringCodec(type);
    case "binary":
      return binaryCodec(type);
    case "boolean":
      return booleanCodec;
    case "empty":
      return emptyCodec;
    case "enumeration":
      return enumerationCodec(type);
    case "bits":
      return bitsCodec(type);
    case "identityref":
      return identityrefCodec(type, node);
    case "instance-identifier":
      return (raw, reading) => {
        const steps = parseInstanceIdentifier(node.model, raw, reading);
        return steps instanceof Refusal ? steps : formatInstanceIdentifier(steps);
      };
    case "leafref":
    case "union":
      // The target is not in the model, which the leaf's reference constraint reports.
      return (raw, reading) =>
        typeof raw === "number" || typeof raw === "boolean" ? raw : stringCodec({ base: "string" })(raw, reading);
    default:
      return numberCodec(type);
  }
}

/** RFC 7950 section 9.12: the first member that takes the value. */
function unionCodec(members: readonly Codec[]): Codec {
  const first: Codec = (raw, reading) => {
    const names: Iterable<string>[] = [];
    for (const member of members) {
      const value = member(raw, reading);
      if (!(value instanceof Refusal)) return value;
      if (value.names) names.push(value.names);
    }
    return new Refusal(
      "fits none of the allowed types",
      names.flatMap((some) => [...some]),
    );
  };
  return (raw, reading) => {
    const value = first(raw, reading);
    if (reading.form !== "lenient" || value instanceof Refusal || typeof value === "object") return value;
    // XML does not tell 5 from "5", so take the member that will be read back.
    return first(lexical(value), READINGS.text);
  };
}
