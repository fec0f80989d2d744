import { applyEdits } from "../lib/model/data/draft.js";
import { isTree, memberOf, type Data, type Tree } from "../lib/model/data/tree.js";
import type { SchemaNode } from "../lib/model/schema.js";
import { hasLabModule, withLabState } from "./lab-module.js";
import { mapTree } from "./map-tree.js";
import type { Router } from "./router.js";

const known = new WeakMap<Router, { inputs: unknown[]; tree: Tree }>();

/** Running with the device's state, less that of the protocol. Kept until an input changes, for large devices. */
export function operationalOf(router: Router): Tree {
  const { model, state, stores } = router;
  const inputs = [stores.running, state, router.boots, router.invocations.length];
  const last = known.get(router);
  if (last?.inputs.every((input, index) => input === inputs[index])) return last.tree;

  const own = hasLabModule(model)
    ? withLabState(router, stores.running)
    : mapTree(model.root, stores.running, mirrorConfig);
  const tree = applyEdits(model, own, [{ operation: "merge", path: [], value: state }]);
  known.set(router, { inputs, tree });
  return tree;
}

/** In OpenConfig, a `state` container repeats the leaves of the `config` beside it. */
function mirrorConfig(node: SchemaNode, tree: Tree): Tree {
  const config = memberOf(tree, "config");
  const state = node.child("state");
  if (!isTree(config) || state?.kind !== "container" || state.config) return tree;
  const members: [string, Data][] = Object.entries(config).filter(([member]) => state.child(member));
  if (node.path === "/openconfig-interfaces:interfaces/interface")
    members.push(["oper-status", config.enabled === false ? "DOWN" : "UP"]);
  return { ...tree, state: Object.fromEntries(members) };
}
