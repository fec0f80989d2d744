// How each member of a Document appears in the Markdown View. Writer and reader share it.
import { memo } from "../../memo.js";
import { dereference, type Schema } from "../json-schema.js";

/** The Document's lists whose items each get a section, with the word and the member that head it. */
export const SECTIONS = [
  { member: "augments", title: "Augment", key: "target" },
  { member: "deviations", title: "Deviation", key: "target" },
  { member: "groupings", title: "Grouping", key: "name" },
  { member: "typedefs", title: "Typedef", key: "name" },
  { member: "identities", title: "Identity", key: "name" },
  { member: "features", title: "Feature", key: "name" },
  { member: "extensionDefinitions", title: "Extension", key: "name" },
] as const;

export const NODES_TITLE = "Nodes";

/** Stands for an empty list. */
export const NONE = "(none)";

const PROSE = new Set(
  "description reference organization contact presence errorMessage visibility warnings".split(" "),
);

export interface Field {
  readonly member: string;
  /** Starts its bullet. */
  readonly label: string;
  /** Whether it is a list with one bullet for each item. */
  readonly repeats: boolean;
  /** Of what one bullet holds. "values" is a list on one line. */
  readonly form: "prose" | "value" | "values" | "object";
  readonly schema: Schema;
}

export const fieldsOf: (schema: Schema) => readonly Field[] = memo((schema) =>
  Object.entries(schema.properties ?? {}).map(([member, property]) => fieldFor(member, dereference(property))),
);

/** The member that an object shows on its own bullet, such as a type's name. */
export function headOf(schema: Schema): Field | undefined {
  return fieldsOf(schema).find(({ member }) => member === schema.required?.[0]);
}

function fieldFor(member: string, property: Schema): Field {
  const items = property.type === "array" ? dereference(property.items ?? {}) : undefined;
  const repeats = items !== undefined && (PROSE.has(member) || (items.type !== "string" && !items.enum));
  const schema = repeats ? items : property;
  const words = member.replaceAll(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);
  const label = repeats ? words.replace(/s$/, "") : words;
  const form = PROSE.has(member)
    ? "prose"
    : schema.properties
      ? "object"
      : schema.type === "array"
        ? "values"
        : "value";
  return { member, label, repeats, form, schema };
}
