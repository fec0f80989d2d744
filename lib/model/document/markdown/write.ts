// A Document as its Markdown View: a heading for each node and definition, its description, and a bullet for each fact.
import type { DocumentItem, NaimDocument } from "../document.js";
import { DOCUMENT_SCHEMA, NODE_SCHEMA, type Schema } from "../json-schema.js";
import { writeProse, writeValue } from "./inline.js";
import { type Field, fieldsOf, headOf, NODES_TITLE, NONE, SECTIONS } from "./layout.js";

type Members = Readonly<Record<string, unknown>>;

export function toMarkdown(document: NaimDocument): string {
  const view = new View();
  const title = `# ${document.belongsTo ? "Submodule" : "Module"} ${writeValue(document.name)}`;
  view.block(title, document, DOCUMENT_SCHEMA, ["name", ...SECTIONS.map(({ member }) => member)]);
  if (document.children) view.lines.push(`## ${NODES_TITLE}`, "");
  view.nodes(document.children, "");
  for (const { member, title, key } of SECTIONS) {
    for (const item of document[member] ?? []) {
      const { [key]: name, children } = item as object as Members;
      view.block(`## ${title} ${writeValue(name)}`, item, DOCUMENT_SCHEMA.properties![member]!.items!, [key]);
      view.nodes(children as DocumentItem[] | undefined, "");
    }
  }
  return view.lines.join("\n");
}

class View {
  readonly lines: string[] = [];

  nodes(items: readonly DocumentItem[] = [], parent: string): void {
    for (const item of items) {
      if (item.kind === "uses") this.lines.push(`### uses \`${item.name}\` in \`${parent || "/"}\``, "");
      else {
        const path = `${parent}/${item.name}`;
        this.block(`### ${item.kind} \`${path}\``, item, NODE_SCHEMA, ["kind", "name"]);
        this.nodes(item.children, path);
      }
    }
  }

  /** `elsewhere` are the members that the heading, or later sections, show. */
  block(heading: string, value: object, schema: Schema, elsewhere: readonly string[]): void {
    const members = value as Members;
    this.lines.push(heading, "");
    if (this.#description(members, "")) this.lines.push("");
    this.#bullets(members, schema, "", ["description", "children", ...elsewhere]);
    if (this.lines.at(-1) !== "") this.lines.push("");
  }

  #description({ description }: Members, indent: string): boolean {
    if (typeof description === "string") this.#quote(description, indent);
    return description !== undefined;
  }

  #quote(text: string, indent: string): void {
    for (const line of text.split("\n")) this.lines.push(`${indent}>${line && " "}${writeProse(line)}`);
  }

  #bullets(members: Members, schema: Schema, indent: string, skipped: readonly (string | undefined)[]): void {
    for (const field of fieldsOf(schema)) {
      const value = members[field.member];
      if (value === undefined || skipped.includes(field.member)) continue;
      const start = `${indent}- ${field.label}:`;
      const isList = field.repeats || field.form === "values";
      if (isList && (value as unknown[]).length === 0) this.lines.push(`${start} ${NONE}`);
      else
        for (const item of field.repeats ? (value as unknown[]) : [value])
          this.#bullet(start, field, item, `${indent}  `);
    }
  }

  #bullet(start: string, { form, schema }: Field, value: unknown, indent: string): void {
    if (form === "prose") return this.#prose(start, value as string, indent);
    if (form !== "object") {
      const values = form === "values" ? (value as unknown[]) : [value];
      return void this.lines.push(`${start} ${values.map(writeValue).join(", ")}`);
    }
    const [members, head] = [value as Members, headOf(schema)];
    if (head) this.#bullet(start, head, members[head.member], indent);
    else this.lines.push(start);
    if (head?.member !== "description") this.#description(members, indent);
    this.#bullets(members, schema, indent, ["description", head?.member]);
  }

  #prose(start: string, text: string, indent: string): void {
    if (/^\S.*$/.test(text) && text !== NONE) return void this.lines.push(`${start} ${writeProse(text)}`);
    this.lines.push(start);
    this.#quote(text, indent);
  }
}
