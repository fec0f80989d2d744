// What a view says of one node, worked out once.
import type { WriteOperation } from "../annotation.js";
import { isSecret } from "../annotations/secret.js";
import type { Json } from "../data/tree.js";
import { memo } from "../memo.js";
import type { Must, SchemaNode } from "../schema.js";
import { ownTypes } from "../types/yang-type.js";
import { summaryOf } from "./summary.js";
import { clip, code, literal, prose, shortXPath } from "./text.js";
import { termsOf, type Term } from "./type-text.js";
import { shortName } from "./uri.js";

const LONGEST_CONSTRAINT = 200;
const MOST_CONSTRAINTS = 4;
const LONGEST_NOTE = 600;

export interface Field {
  readonly name: string;
  /** Empty for a node that holds other nodes. */
  readonly terms: readonly Term[];
  /** Its kind, default, and constraints, to follow the type. */
  readonly facts: string;
  readonly summary: string;
  /** From its annotation. */
  readonly notes: readonly string[];
}

export const fieldOf: (node: SchemaNode) => Field = memo(makeField);

function makeField(node: SchemaNode): Field {
  const constraints = constraintsOf(node, LONGEST_CONSTRAINT);
  const shown = constraints.length > MOST_CONSTRAINTS ? [...constraints.slice(0, MOST_CONSTRAINTS), "…"] : constraints;
  return {
    name: shortName(node),
    terms: holdsFields(node) ? [] : termsOf(node),
    facts: [...marksOf(node), ...shown].map((fact) => `, ${fact}`).join(""),
    summary: summaryOf(node),
    notes: notesOf(node),
  };
}

export function holdsFields({ kind }: SchemaNode): boolean {
  return kind !== "leaf" && kind !== "leaf-list" && kind !== "anydata" && kind !== "anyxml";
}

export function isOperation({ kind }: Pick<SchemaNode, "kind">): boolean {
  return kind === "rpc" || kind === "action";
}

/** The children that a view lists: an agent cannot ask for a notification, and an empty input says nothing. */
export function listedChildren(node: SchemaNode): SchemaNode[] {
  return node.dataChildren.filter(
    (child) => child.kind !== "notification" && (!isOperation(node) || child.dataChildren.length > 0),
  );
}

/** The short facts: requiredness, default, units, size and choices. */
export function marksOf(node: SchemaNode): string[] {
  const secret = isSecret(node);
  const examples = secret ? [] : (node.annotation?.examples ?? []);
  const marks = [
    node.kind === "leaf-list" && "array",
    node.keys.length > 0 && `key ${node.keys.join(" ")}`,
    node.presence && "presence",
    node.units !== undefined && `in ${prose(node.units, 40)}`,
    node.mandatory && "required",
    node.defaults.length > 0 && !secret && `default ${node.defaults.slice(0, 8).map(literal).join(" ")}`,
    examples.length > 0 && `e.g. ${examples.slice(0, 4).map(exampleText).join(" or ")}`,
    node.minElements > 0 && `at least ${node.minElements}`,
    node.maxElements < Infinity && `at most ${node.maxElements}`,
    node.orderedByUser && node.config && "ordered",
    secret && "secret",
    node.status !== "current" && node.status,
    ...choicesAround(node)
      .filter(({ kind }) => kind === "case")
      .map(choiceText),
  ];
  return marks.filter((mark) => mark !== false);
}

function exampleText(example: Json): string {
  return typeof example === "object" ? code(clip(JSON.stringify(example), 200)) : literal(String(example));
}

/** The choices and cases between a node and its data parent, outermost first. */
export function choicesAround({ parent }: SchemaNode): SchemaNode[] {
  return parent?.kind === "case" || parent?.kind === "choice" ? [...choicesAround(parent), parent] : [];
}

function choiceText(option: SchemaNode): string {
  const choice = option.parent!;
  const name = option.dataChildren.length > 1 ? `${choice.name}=${option.name}` : choice.name;
  return `${choice.mandatory ? "required " : ""}choice ${name}${choice.defaults[0] === option.name ? " (default)" : ""}`;
}

/** When the node exists. Conditions are written from the node itself, whatever their context in YANG. */
export function conditionsOf(node: SchemaNode, most: number): string[] {
  const holders = [...choicesAround(node), node];
  const features = new Set(holders.flatMap(({ ifFeatures }) => ifFeatures.map(shortXPath)));
  const visibility = node.annotation?.visibility;
  return [
    ...holders.flatMap(({ when }) =>
      when.map(({ xpath, context }) => `when ${context === "parent" ? "parent has " : ""}${xpathText(xpath, most)}`),
    ),
    ...Array.from(features, (feature) => `if-feature ${prose(feature, most)}`),
    ...(visibility === undefined ? [] : [`if available: ${prose(visibility, most)}`]),
  ];
}

/** The long facts, each cut to about `most` characters. */
export function constraintsOf(node: SchemaNode, most: number): string[] {
  const references = ownTypes(node.type).flatMap((type) =>
    type.base === "leafref" ? `${type.requireInstance ? "must be in" : "refers to"} ${xpathText(type.path, most)}` : [],
  );
  return [
    ...conditionsOf(node, most),
    ...references,
    ...node.unique.map((leaves) => `unique ${clip(leaves.map(shortXPath).join(" "), most)}`),
    ...node.must.map((must) => mustText(must, most)),
  ];
}

function xpathText(xpath: string, most: number): string {
  return code(clip(shortXPath(xpath).trim(), most));
}

/** Where there is little room, the message tells the rule better than the expression does. */
function mustText({ xpath, errorMessage }: Must, most: number): string {
  if (errorMessage === undefined) return `must ${xpathText(xpath, most)}`;
  return `must ${most > LONGEST_CONSTRAINT ? xpathText(xpath, most) : "…"} (${prose(errorMessage, most)})`;
}

/** Preconditions and side effects; with `only`, those of that operation. */
export function notesOf(node: SchemaNode, only?: WriteOperation): string[] {
  const { preconditions = [], sideEffects = [] } = node.annotation ?? {};
  const applies = ({ operations }: { operations?: readonly WriteOperation[] }): boolean =>
    only === undefined || (operations?.includes(only) ?? true);
  const label = (kind: string, operations?: readonly string[]): string =>
    operations && only === undefined ? `${kind} (${operations.join(", ")})` : kind;
  return [
    ...preconditions.filter(applies).map(({ description, operations, state }) => {
      const enforced = state ? ` Enforced: ${code(clip(JSON.stringify(state), LONGEST_NOTE))}` : "";
      return `${label("Precondition", operations)}: ${prose(description, LONGEST_NOTE)}${enforced}`;
    }),
    ...sideEffects
      .filter(applies)
      .map(({ description, operations }) => `${label("Side effect", operations)}: ${prose(description, LONGEST_NOTE)}`),
  ];
}
