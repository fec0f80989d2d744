// When, must, and references that need their instance (RFC 7950 sections 7.21.5, 7.5.3, 9.9 and 9.13).
import { isSecret } from "../annotations/secret.js";
import { memberOf, type Tree } from "../data/tree.js";
import { isSequence } from "../data/walk.js";
import { memo } from "../memo.js";
import { nearest } from "../nearest.js";
import type { Must, SchemaNode } from "../schema.js";
import { memberCodec } from "../types/codec-of.js";
import { READINGS, Refusal } from "../types/codec.js";
import { leafrefTarget, memberTypes } from "../types/leafref.js";
import { showValue } from "../types/value.js";
import { ownTypes, type YangType } from "../types/yang-type.js";
import type { DataNode } from "../xpath/data-node.js";
import { evaluateText } from "../xpath/evaluate.js";
import { isMonotone } from "../xpath/monotone.js";
import { type Reach, reachesOf } from "../xpath/reach.js";
import { leafrefChoices, referentsAs } from "../xpath/references.js";
import { asBoolean } from "../xpath/result.js";
import { expressionOf, lineageOf } from "../xpath/schema-tree.js";
import { XPathError } from "../xpath/syntax.js";
import { conditionReaches, conditionsOf, falseCondition } from "./accessible-tree.js";
import { type Constraint, oneLine, SATISFIED, type Violation } from "./constraint.js";

// Looking for the nearest names among more targets than this, for each bad value, would be quadratic.
const MOST_SUGGESTED_FROM = 1000;

export function expressionConstraints(node: SchemaNode): Constraint[] {
  return [
    ...(conditionsOf(node).length > 0 ? [when(node)] : []),
    ...node.must.map((statement) => must(node, statement)),
    ...(ownTypes(node.type).some((type) => needsInstance(node, type)) ? [reference(node)] : []),
  ];
}

function when(node: SchemaNode): Constraint {
  return {
    kind: "when",
    node,
    context: node,
    statement: conditionsOf(node)
      .map(({ xpath }) => `when "${oneLine(xpath)}"`)
      .join(" and "),
    reaches: () => conditionReaches(node),
    check(instance) {
      // What exists only by default has passed its when already.
      const isGiven = memberOf(instance.parent?.data as Tree | undefined, node.member) !== undefined;
      const failed = isGiven && falseCondition(instance);
      if (!failed) return SATISFIED;
      const condition = oneLine(failed.xpath);
      const message = `${node.name} is only allowed when ${condition}`;
      return [{ tag: "when-violation", path: instance.path, message, expected: `no ${node.name}, or ${condition}` }];
    },
  };
}

function must(node: SchemaNode, rule: Must): Constraint {
  const { xpath, errorMessage } = rule;
  const expected = oneLine(xpath);
  let reaches: Reach[] | undefined;
  const constraint: Constraint = {
    kind: "must",
    node,
    context: node,
    statement: `must "${expected}"`,
    survivesCreation() {
      const expr = expressionOf(node, xpath);
      return !(expr instanceof XPathError) && isMonotone(expr);
    },
    reaches: () => (reaches ??= reachesOf(node, xpath, node)),
    check(instance) {
      if (asBoolean(evaluateText(node, rule, instance))) return SATISFIED;
      const message = errorMessage ? oneLine(errorMessage) : `${node.name} does not meet its condition ${expected}`;
      return [{ tag: "must-violation", path: instance.path, message, expected }];
    },
    isTouched: (before, after) =>
      singleInputs(constraint.reaches(), before) !== singleInputs(constraint.reaches(), after),
  };
  return constraint;
}

/** The node's value and those of the single leaves that it looks at. In a list, a changed entry may be any other. */
function singleInputs(reaches: readonly Reach[], instance: DataNode): string {
  const inputs = reaches.flatMap(({ node, anchor }) => {
    const below = lineageOf(node).slice(anchor);
    if (!node.type || below.some(isSequence)) return [];
    return [
      instance.root.find([...instance.path.slice(0, anchor), ...below.map(({ member }) => ({ member }))])[0]?.text,
    ];
  });
  return JSON.stringify([instance.schema.type && instance.text, inputs]);
}

/** A leafref that leads nowhere counts too, so that it is reported as unchecked. */
function needsInstance(node: SchemaNode, type: YangType): boolean {
  if (type.base === "leafref") return type.requireInstance || !leafrefTarget(node, type.path);
  return type.base === "instance-identifier" && type.requireInstance;
}

function reference(node: SchemaNode): Constraint {
  const types = ownTypes(node.type);
  const paths = types.flatMap((type) => (type.base === "leafref" && type.requireInstance ? [type.path] : []));
  const targetOf = memo((type: YangType) => (type.base === "leafref" ? leafrefTarget(node, type.path) : node));
  const codecsFor = memo((type: YangType) => memberTypes(node, type).map((member) => memberCodec(member, node)));
  let reaches: Reach[] | undefined;

  /** In a union, a value that refers to nothing may still belong to another member (RFC 7950 section 9.12.4). */
  function accepts(type: YangType, instance: DataNode): boolean {
    const fits =
      types.length === 1 ||
      codecsFor(type).some((codec) => !(codec(instance.data, READINGS.strict) instanceof Refusal));
    if (!fits || !("requireInstance" in type)) return fits;
    const target = targetOf(type);
    if (!target) throw new XPathError("its path leads to no leaf of the model");
    if (!type.requireInstance) return true;
    if (!target.config) throw new XPathError("it refers to state data");
    return referentsAs(instance, type).length > 0;
  }

  return {
    kind: "reference",
    node,
    context: node,
    statement: paths.length ? `the reference to ${paths.map(oneLine).join(" or ")}` : "the reference",
    survivesCreation: () => true,
    reaches: () => (reaches ??= paths.flatMap((path) => reachesOf(node, path, node))),
    check(instance) {
      // A default that refers to nothing is no error to libyang, and real models count on that.
      if (!instance.parent?.holds(node) || types.some((type) => accepts(type, instance))) return SATISFIED;
      return [dangling(instance, paths)];
    },
    isTouched: (before, after) => before.text !== after.text,
  };
}

function dangling(instance: DataNode, [path]: readonly string[]): Violation {
  const { schema, data, text } = instance;
  const target = path === undefined ? undefined : leafrefTarget(schema, path);
  const choices = path && target && !isSecret(target) && !isSecret(schema) ? leafrefChoices(instance, path) : [];
  const close =
    choices.length > MOST_SUGGESTED_FROM
      ? []
      : nearest(
          text,
          choices.map((choice) => choice.text),
        );
  const where = target ? ` in ${target.path}` : "";
  return {
    tag: "instance-required",
    path: instance.path,
    message: `${schema.name} refers to ${showValue(schema, data)}, which does not exist${where}`,
    expected: `an existing ${target?.path ?? "node"}${close.length ? `, such as ${close.join(" or ")}` : ""}`,
  };
}
