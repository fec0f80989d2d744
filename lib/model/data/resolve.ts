// Names as people and agents write them: a module name is needed only where a bare name is ambiguous.
import { isProtocolOperation } from "../annotations/protocol.js";
import { nearest } from "../nearest.js";
import type { SchemaNode } from "../schema.js";
import { localName } from "../types/named.js";

/** The root lists its members without opening every Document. */
const childrenOf = (parent: SchemaNode): readonly Pick<SchemaNode, "kind" | "member">[] =>
  parent.kind === "root" ? parent.model.topLevel : parent.dataChildren;

/** Those that a request can name. */
function members(parent: SchemaNode): string[] {
  return childrenOf(parent)
    .filter((child) => child.kind !== "notification" && !isProtocolOperation(parent.model, child))
    .map(({ member }) => member);
}

/** The child that `name` stands for. A bare name means the parent's own module first, as in RFC 7951. */
export function resolveChild(parent: SchemaNode, name: string): SchemaNode | undefined {
  const exact = parent.child(name);
  if (exact) return exact;
  if (name.includes(":"))
    return name === `${parent.module}:${localName(name)}` ? parent.child(localName(name)) : undefined;
  const namesakes = childrenOf(parent)
    .map(({ member }) => member)
    .filter((member) => localName(member) === name);
  const [only, second] =
    namesakes.length > 1 ? members(parent).filter((member) => namesakes.includes(member)) : namesakes;
  return only && !second ? parent.child(only) : undefined;
}

/** Why `resolveChild` found nothing, and what to write instead. */
export function explainMiss(parent: SchemaNode, name: string): { message: string; expected: string } {
  const all = members(parent);
  const where = parent.kind === "root" ? "at the top level" : `in ${parent.path}`;
  const namesakes = all.filter((member) => localName(member) === localName(name));
  if (namesakes.length > 1 && !name.includes(":")) {
    return { message: `"${name}" is ambiguous ${where}`, expected: `one of: ${namesakes.join(", ")}` };
  }
  const close = nearest(localName(name), all.map(localName));
  const likely = namesakes.length > 0 ? namesakes : close.flatMap((near) => all.filter((m) => localName(m) === near));
  const listed = likely.length > 0 ? [...new Set(likely)] : all.slice(0, 20);
  const more = likely.length === 0 && all.length > listed.length ? `, and ${all.length - listed.length} more` : "";
  return {
    message: `There is no "${name}" ${where}`,
    expected: listed.length > 0 ? `one of: ${listed.join(", ")}${more}` : "nothing below this node",
  };
}
