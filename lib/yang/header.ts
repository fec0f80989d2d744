// The definitions in a module or submodule that are not nodes or types.
import type { NaimDocument } from "../model/document/document.js";
import { type Context, extensionOf } from "./facts.js";
import { memoize } from "./memo.js";
import { all, argumentOf, compact, type Statement } from "./statement.js";
import { basesOf, describedBy } from "./types.js";

export type Header = Pick<NaimDocument, "extensions" | "extensionDefinitions" | "features" | "identities">;

export function headerReader({ modules, features }: Context): (part: Statement) => Header {
  const checkBases = memoize((identity): true => {
    for (const base of all(identity, "base")) checkBases(modules.definition("identity", base.argument, base));
    return true;
  });
  return (part) => ({
    // One with a body, such as a yang-data template, defines nothing that is in a datastore.
    extensions: part.children
      .filter(({ keyword, children }) => keyword.includes(":") && children.length === 0)
      .flatMap((statement) => extensionOf(modules, statement) ?? []),
    extensionDefinitions: all(part, "extension").map((extension) =>
      compact({ name: extension.argument, argument: argumentOf(extension, "argument"), ...describedBy(extension) }),
    ),
    features: all(part, "feature").map((feature) =>
      compact({
        name: feature.argument,
        ifFeatures: features.expressions(feature),
        disabled: features.isEnabled(feature) ? undefined : true,
        ...describedBy(feature),
      }),
    ),
    identities: all(part, "identity").map((identity) => {
      checkBases(identity);
      return compact({
        name: identity.argument,
        bases: basesOf(modules, identity),
        ifFeatures: features.expressions(identity),
        disabled: features.hold(identity) ? undefined : true,
        ...describedBy(identity),
      });
    }),
  });
}
