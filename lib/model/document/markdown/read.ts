// A Markdown View back to its Document. Text that has no place in a Document is an error, never dropped.
import { DocumentError, type NaimDocument } from "../document.js";
import { DOCUMENT_SCHEMA, inCanonicalOrder, NODE_SCHEMA, type Schema } from "../json-schema.js";
import { checkDocument } from "../read-document.js";
import { readProse, readValues } from "./inline.js";
import { type Field, fieldsOf, headOf, NODES_TITLE, NONE, SECTIONS } from "./layout.js";
import { at, type Entry, type Heading, LineFault, readOutline } from "./outline.js";

type Members = Record<string, unknown>;

/** What nodes can be put in: a section, and the last node at each path in it. */
type Parents = Map<string, Members>;

const HEADED = new Set<string>(["children", ...SECTIONS.map(({ member }) => member)]);

export function fromMarkdown(markdown: string, file: string): NaimDocument {
  try {
    return inCanonicalOrder(checkDocument(readDocument(readOutline(markdown)), file));
  } catch (error) {
    throw error instanceof LineFault ? new DocumentError(`${file}:${error.line}: ${error.message}`) : error;
  }
}

function readDocument([title, ...headings]: readonly Heading[]): Members {
  if (title?.level !== 1) throw new LineFault(title?.line ?? 1, 'a view starts with "# Module `name`"');
  const document = readMembers(title, DOCUMENT_SCHEMA, { name: oneValue(title) });
  let parents: Parents | undefined;
  for (const heading of headings) {
    if (heading.level === 1) throw new LineFault(heading.line, "a view holds one module; put this one in its own file");
    if (heading.level === 2) parents = new Map([["", readSection(heading, document)]]);
    else if (parents) readNode(heading, parents);
    else throw new LineFault(heading.line, `put "## ${NODES_TITLE}" before the first node`);
  }
  return document;
}

function readSection(heading: Heading, document: Members): Members {
  if (heading.label === NODES_TITLE.toLowerCase()) {
    readMembers(heading, {}, {});
    return document;
  }
  const section = SECTIONS.find(({ title }) => title.toLowerCase() === heading.label);
  if (!section) {
    throw new LineFault(
      heading.line,
      `a section is one of ${[NODES_TITLE, ...SECTIONS.map((it) => it.title)].join(", ")}`,
    );
  }
  const schema = DOCUMENT_SCHEMA.properties![section.member]!.items!;
  return append(document, section.member, readMembers(heading, schema, { [section.key]: oneValue(heading) }));
}

function readNode(heading: Heading, parents: Parents): void {
  const kind = heading.label;
  const form =
    kind === "uses" ? /^`(?<name>[^`]+)` in `(?<parent>[^`]*?)\/?`$/ : /^`(?<parent>[^`]*)\/(?<name>[^`/]+)`$/;
  const { parent: path, name } = form.exec(heading.rest)?.groups ?? {};
  if (path === undefined) throw new LineFault(heading.line, 'write "### leaf `/a/b`" or "### uses `name` in `/a`"');
  const parent = parents.get(path);
  if (!parent) throw new LineFault(heading.line, `its parent ${path} must come before it, in the same section`);
  const node = append(parent, "children", readMembers(heading, NODE_SCHEMA, { kind, name }));
  if (kind !== "uses") parents.set(`${path}/${name}`, node);
}

/** Adds the entry's description and bullets to `members`. */
function readMembers({ line, quote, bullets }: Entry, schema: Schema, members: Members): Members {
  const fields = fieldsOf(schema).filter(({ member }) => !HEADED.has(member));
  if (quote.length > 0) {
    if (!schema.properties?.["description"]) throw new LineFault(line, "this takes no description");
    members["description"] = quote.join("\n");
  }
  for (const bullet of bullets) {
    const field = fields.find(({ label }) => label === bullet.label);
    if (!field) {
      const known = fields.map(({ label }) => label).join(", ") || "none";
      throw new LineFault(bullet.line, `"${bullet.label}" has no meaning here; the bullets allowed are: ${known}`);
    }
    if (!field.repeats && field.member in members) throw new LineFault(bullet.line, `"${field.label}" is given twice`);
    if (bullet.rest === NONE && (field.repeats || field.form === "values")) members[field.member] ??= [];
    else if (field.repeats) append(members, field.member, readBullet(bullet, field));
    else members[field.member] = readBullet(bullet, field);
  }
  return members;
}

function readBullet(bullet: Entry, { form, schema }: Field): unknown {
  if (form === "object") return readObject(bullet, schema);
  if (form === "prose" && bullet.rest === "") {
    readMembers({ ...bullet, quote: [] }, {}, {});
    return bullet.quote.join("\n");
  }
  readMembers(bullet, {}, {});
  if (form === "prose") return readProse(bullet.rest);
  return form === "values" ? at(bullet, () => readValues(bullet.rest)) : oneValue(bullet);
}

function readObject(bullet: Entry, schema: Schema): Members {
  const head = headOf(schema);
  if (!head) {
    if (bullet.rest) throw new LineFault(bullet.line, `put the parts of "${bullet.label}" in bullets below it`);
    return readMembers(bullet, schema, {});
  }
  // The quoted text is the head itself if that is prose, and otherwise the description.
  const [headQuote, quote] = head.form === "prose" ? [bullet.quote, []] : [[], bullet.quote];
  const value = readBullet({ ...bullet, quote: headQuote, bullets: [] }, head);
  return readMembers({ ...bullet, quote }, schema, { [head.member]: value });
}

function oneValue(entry: Entry): unknown {
  const values = at(entry, () => readValues(entry.rest));
  if (values.length !== 1) throw new LineFault(entry.line, `"${entry.label}" takes one value, between backticks`);
  return values[0];
}

function append<Item>(members: Members, member: string, item: Item): Item {
  ((members[member] ??= []) as Item[]).push(item);
  return item;
}
