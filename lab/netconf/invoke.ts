// The rpcs and actions of the device's YANG (RFC 7950 sections 7.14.4 and 7.15.2).
import type { InstancePath } from "../../lib/model/data/path.js";
import { getAt } from "../../lib/model/data/select.js";
import type { Model, SchemaNode } from "../../lib/model/schema.js";
import { decodeTree, schemaChild } from "../../lib/model/xml/decode.js";
import type { XmlElement } from "../../lib/model/xml/element.js";
import { encodeTree } from "../../lib/model/xml/encode.js";
import { carryOut } from "../lab-module.js";
import { operationalOf } from "../operational.js";
import { RpcError } from "../rpc-error.js";
import type { Call } from "./call.js";
import { missingElement, notSupported, OK, onlyChild, unknownElement } from "./messages.js";
import { EditReader } from "./read-edit.js";

export function rpc(call: Call): readonly XmlElement[] {
  const node = schemaChild(call.router.model.root, call.operation);
  if (node?.kind !== "rpc") throw notSupported(call.operation.name);
  return invoke(call, node, [{ member: node.member }], call.operation);
}

export function action(call: Call): readonly XmlElement[] {
  const { router } = call;
  const reader = new EditReader(router.profile);
  const descend = (parent: SchemaNode, path: InstancePath, xml: XmlElement): readonly XmlElement[] => {
    const inner = onlyChild({ ...xml, children: xml.children.slice(parent.keys.length) });
    const node = schemaChild(parent, inner);
    if (!node || !["container", "list", "action"].includes(node.kind)) throw unknownElement(inner);
    const below = [...path, reader.step(node, path, inner)];
    if (node.kind === "action") return invoke(call, node, below, inner);
    if ((node.kind === "list" || node.presence) && getAt(operationalOf(router), below) === undefined)
      throw new RpcError("data-missing", `That ${node.name} does not exist`, { path: below });
    return descend(node, below, inner);
  };
  return descend(router.model.root, [], call.operation);
}

/** The name of the action in a request, or just "action" if it leads to none. */
export function actionName(model: Model, operation: XmlElement): string {
  let node: SchemaNode | undefined = model.root;
  for (let xml = operation.children.at(-1); xml && node; xml = xml.children.at(-1)) {
    node = schemaChild(node, xml);
    if (node?.kind === "action") return node.name;
  }
  return "action";
}

export function invoke(
  call: Pick<Call, "router" | "afterReply">,
  node: SchemaNode,
  path: InstancePath,
  xml: XmlElement,
): readonly XmlElement[] {
  const { router } = call;
  const [inputNode, outputNode] = node.children as [SchemaNode, SchemaNode];
  const given = new EditReader(router.profile).children(
    inputNode,
    [...path, { member: inputNode.member }],
    xml.children,
  );
  const missing = inputNode.children.find(
    (child) => child.mandatory && child.kind !== "choice" && !given.some((each) => each.node === child),
  );
  if (missing) throw missingElement(missing.name);

  const invocation = { name: node.name, path, input: decodeTree(inputNode, xml.children) };
  const output = node.module === "naim-lab" ? carryOut(router, invocation, (effect) => call.afterReply(effect)) : {};
  router.invocations.push(invocation);
  return Object.keys(output).length > 0 ? encodeTree(outputNode, output) : OK;
}
