import type { Model, SchemaNode } from "../../lib/model/schema.js";

const FACTS = `kind module name member path config status description mandatory presence keys orderedByUser minElements
  maxElements unique type units defaults must when ifFeatures extensions`.split(/\s+/) as (keyof SchemaNode)[];

/** All that the model says, one line for each module and node. */
export function* dump(model: Model): Generator<string> {
  for (const module of model.modules) yield JSON.stringify(module);
  const pending = [model.root];
  for (let node = pending.pop(); node; node = pending.pop()) {
    const facts = FACTS.map((fact) => node[fact]);
    const bases = node.type?.base === "identityref" ? node.type.bases : [];
    yield JSON.stringify([...facts, bases.map((base) => [...model.derivedIdentities(base)].sort())]);
    pending.push(...node.children.toReversed());
  }
}
