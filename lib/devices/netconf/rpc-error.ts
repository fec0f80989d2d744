// The rpc-error elements of a reply (RFC 6241 section 4.3).
import { childNamed, childText, type XmlElement } from "../../model/xml/element.js";
import type { RpcError } from "../device-error.js";

/** Found by local name and at any depth, since devices nest them and misplace their namespace. Data is not searched. */
export function rpcErrorsIn(parent: XmlElement): RpcError[] {
  return parent.children.flatMap((child) => {
    if (child.name === "rpc-error") return [readRpcError(child)];
    return child.name === "data" ? [] : rpcErrorsIn(child);
  });
}

function readRpcError(error: XmlElement): RpcError {
  const info = childNamed(error, "error-info");
  const fields = {
    type: childText(error, "error-type"),
    tag: childText(error, "error-tag"),
    appTag: childText(error, "error-app-tag"),
    path: childText(error, "error-path"),
    message: childText(error, "error-message"),
    info: info && readInfo(info),
  };
  const present = Object.entries(fields).filter(([, value]) => value !== undefined);
  return { ...Object.fromEntries(present), severity: childText(error, "error-severity") ?? "error" };
}

/** The innermost elements by name, with the texts of namesakes joined. */
function readInfo(info: XmlElement): Record<string, string> {
  const found = new Map<string, string>();
  const visit = ({ name, text, children }: XmlElement): void => {
    if (children.length > 0) return children.forEach(visit);
    if (name !== "error-info" || text.trim())
      found.set(name, (found.has(name) ? `${found.get(name)}, ` : "") + text.trim());
  };
  visit(info);
  return Object.fromEntries(found);
}
