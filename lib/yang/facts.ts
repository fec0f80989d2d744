// Reads what a node, refine, deviate, uses or augment statement says, apart from its child nodes.
import type { ExtensionUse, TypeUse } from "../model/document/document.js";
import { splitName } from "../model/document/schema-path.js";
import type { Must } from "../model/schema.js";
import type { Facts } from "./draft.js";
import type { Features } from "./features.js";
import type { ModuleSet } from "./modules.js";
import { qualifyDefault, qualifyExpression } from "./qualify.js";
import { all, argumentOf, booleanOf, compact, first, integerOf, oneOf, type Statement, words } from "./statement.js";
import type { Types } from "./types.js";

export interface Context {
  readonly modules: ModuleSet;
  readonly features: Features;
  readonly types: Types;
}

export type WritableFacts = { -readonly [Member in keyof Facts]: Facts[Member] };

/** Their condition is evaluated at the parent data node (RFC 7950 section 7.21.5). */
const PARENT_CONTEXT = new Set(["augment", "uses", "choice", "case"]);

/** Fills in `facts`. A refine or deviate statement reads its defaults by `targetType`, unless it states a type. */
export function readFacts(context: Context, statement: Statement, facts: WritableFacts, targetType?: TypeUse): Facts {
  const { modules, features, types } = context;
  let hasDefault = false;
  for (const child of statement.children) {
    switch (child.keyword) {
      case "description":
      case "reference":
      case "units":
      case "presence":
        facts[child.keyword] = child.argument;
        break;
      case "type":
        facts.type = types.use(child);
        break;
      case "default":
        hasDefault = true;
        break;
      case "config":
      case "mandatory":
        facts[child.keyword] = booleanOf(child);
        break;
      case "status":
        if (child.argument !== "current") facts.status = oneOf(child, ["current", "deprecated", "obsolete"]);
        break;
      case "key":
        facts.keys = words(child.argument).map((key) => splitName(key).name);
        break;
      case "ordered-by":
        if (oneOf(child, ["user", "system"]) === "user") facts.orderedByUser = true;
        break;
      case "min-elements":
        facts.minElements = integerOf(child, 0, 2 ** 32 - 1);
        break;
      case "max-elements":
        facts.maxElements = child.argument === "unbounded" ? "unbounded" : integerOf(child, 1, 2 ** 64);
        break;
      case "unique":
        facts.unique = [...(facts.unique ?? []), words(child.argument).map((path) => uniquePath(modules, path, child))];
        break;
      case "must":
        facts.must = [...(facts.must ?? []), mustOf(modules, child)];
        break;
      case "when":
        facts.when = [
          { ...qualifyExpression(modules, child), context: PARENT_CONTEXT.has(statement.keyword) ? "parent" : "self" },
        ];
        break;
      case "if-feature":
        facts.disabled ??= !features.hold(statement);
        facts.ifFeatures ??= features.expressions(statement);
        break;
      default: {
        const extension = child.keyword.includes(":") && extensionOf(modules, child);
        if (extension) facts.extensions = [...(facts.extensions ?? []), extension];
      }
    }
  }
  if (hasDefault) {
    const use = facts.type ?? targetType;
    facts.defaults = all(statement, "default").map((it) => qualifyDefault(modules, it, use && types.resolve(use)));
  }
  return facts;
}

export function extensionOf(modules: ModuleSet, statement: Statement): ExtensionUse | undefined {
  const definition = modules.find("extension", statement.keyword, statement);
  if (!definition) {
    modules.warn(statement, `the extension "${statement.keyword}" is not defined and is ignored`);
    return undefined;
  }
  const name = modules.qualified(definition);
  if (name === "ietf-yang-schema-mount:mount-point") {
    modules.warn(statement, "naim does not know the models that are mounted here, and refuses data for them");
  }
  return first(definition, "argument") ? { name, argument: statement.argument } : { name };
}

function mustOf(modules: ModuleSet, statement: Statement): Must {
  return compact({
    ...qualifyExpression(modules, statement),
    errorMessage: argumentOf(statement, "error-message"),
    errorAppTag: argumentOf(statement, "error-app-tag"),
  });
}

/** A list's own leaves are in its namespace, wherever it is used. Only a deviation can name another module's. */
function uniquePath(modules: ModuleSet, path: string, at: Statement): string {
  const step = (text: string): string => {
    const { module: prefix, name } = splitName(text);
    return prefix && at.parent?.keyword === "deviate" ? `${modules.module(prefix, at).name}:${name}` : name;
  };
  return path.split("/").map(step).join("/");
}
