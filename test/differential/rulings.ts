// Where yanglint 2.1 departs from the RFCs. Each test is narrow, so that it cannot hide another disagreement.
import type { Model, SchemaNode } from "../../lib/model/schema.js";
import { conditionsOf } from "../../lib/model/validate/accessible-tree.js";
import { lineageOf } from "../../lib/model/xpath/schema-tree.js";
import type { Disagreement } from "./compare.js";

/** Each is asked about yanglint's error on a configuration that naim accepts, and the node that the error names. */
const RULINGS: Record<string, (error: string, node: SchemaNode) => boolean> = {
  "RFC 7950 section 9.10.3: in XPath an identity's text has the import's prefix, also for contains()": (error) =>
    /When condition .*contains\([^,]+, '[\w-]+:[\w-]+'\)/.test(error),

  "XPath 1.0 section 3.4: an empty node-set is compared with a boolean as false": (error, { must }) =>
    must.some(
      ({ xpath, errorMessage }) =>
        error.includes(errorMessage ?? xpath) && /^\(?[\w./:-]+ *!= *true\(\)\)?$/.test(xpath),
    ),

  "RFC 7950 sections 7.6.1 and 7.8.3: a default whose when is false takes no part in unique": (error, list) =>
    error.includes("Unique data leaf") &&
    list.unique.flat().some((path) => {
      const leaf = path.split("/").reduce((node, member) => node.child(member)!, list);
      const below = lineageOf(leaf).slice(lineageOf(list).length);
      return leaf.defaults.length > 0 && below.some((node) => conditionsOf(node).length > 0);
    }),
};

// yanglint takes an empty container of a case out of the tree first, so that its path is one that the model lacks.
const DETACHED = "RFC 7950 section 7.21.5: the when of an empty container is evaluated at its place in the tree";

export function rulingOn(model: Model, { naim, yanglint = "" }: Disagreement): string | undefined {
  const location = /Data location "(.*)"/.exec(yanglint)?.[1];
  if (naim || !location) return undefined;
  const members = location
    .replace(/\[[\w.:-]+=('[^']*'|"[^"]*")\]/g, "")
    .split("/")
    .slice(1);
  const node = members.reduce<SchemaNode | undefined>((parent, member) => parent?.child(member), model.root);
  if (!node) return yanglint.includes("When condition") ? DETACHED : undefined;
  return Object.keys(RULINGS).find((ruling) => RULINGS[ruling]!(yanglint, node));
}
