import { SaxesParser, type SaxesTagPlain } from "saxes";
import { namespaceOfPrefix, NONE, XmlError, type Prefixes, type XmlAttribute, type XmlElement } from "./element.js";

export const MAX_DEPTH = 200;
export const MAX_ELEMENTS = 8_000_000;
export const MAX_PREFIXES = 2_000;

const XML_PREFIX: Prefixes = { prefix: "xml", namespace: "http://www.w3.org/XML/1998/namespace", outer: undefined };

type Mutable = { -readonly [Member in keyof XmlElement]: XmlElement[Member] };

interface Open {
  readonly element: Mutable;
  readonly children: XmlElement[];
  readonly defaultNamespace: string;
  readonly declarations: number;
}

/** Reads one document, given in pieces of any size. Both methods throw XmlError. */
export class XmlReader {
  // Prefixes are resolved here: saxes would forget them once a tag is closed, and values need them.
  readonly #parser = new SaxesParser({ xmlns: false });
  readonly #open: Open[] = [];
  readonly #names = new Map<string, string>();
  #root: XmlElement | undefined;
  #count = 0;

  constructor() {
    this.#parser.on("opentag", (tag) => this.#enter(tag));
    this.#parser.on("closetag", () => this.#leave());
    this.#parser.on("text", (text) => this.#append(text));
    this.#parser.on("cdata", (text) => this.#append(text));
    this.#parser.on("doctype", () => {
      throw new XmlError("it has a DTD, which is not allowed");
    });
    this.#parser.on("error", (error) => {
      // What follows a second colon and space is quoted from the document.
      throw new XmlError(`it is not well-formed XML (${error.message.split(": ", 2).join(": ")})`);
    });
  }

  write(text: string): this {
    this.#parser.write(text);
    return this;
  }

  end(): XmlElement {
    this.#parser.close();
    return this.#root!;
  }

  #enter(tag: SaxesTagPlain): void {
    if (this.#open.length >= MAX_DEPTH) throw new XmlError(`it nests deeper than ${MAX_DEPTH} elements`);
    if (++this.#count > MAX_ELEMENTS) throw new XmlError(`it has more than ${MAX_ELEMENTS} elements`);
    const parent = this.#open.at(-1);
    let prefixes = parent ? parent.element.prefixes : XML_PREFIX;
    let declarations = parent?.declarations ?? 0;
    let others: string[] | undefined;
    for (const name in tag.attributes) {
      if (name === "xmlns" || name.startsWith("xmlns:")) {
        prefixes = { prefix: name.slice(6), namespace: this.#share(tag.attributes[name]!), outer: prefixes };
        if (++declarations > MAX_PREFIXES) throw new XmlError(`it has more than ${MAX_PREFIXES} prefixes in scope`);
      } else (others ??= []).push(name);
    }
    const defaultNamespace =
      tag.attributes.xmlns === undefined ? parent?.defaultNamespace : this.#share(tag.attributes.xmlns);
    const colon = tag.name.indexOf(":");
    const element: Mutable = {
      namespace: colon < 0 ? (defaultNamespace ?? "") : resolve(prefixes, tag.name.slice(0, colon)),
      name: this.#share(tag.name.slice(colon + 1)),
      attributes: others?.map((name) => readAttribute(name, tag.attributes[name]!, prefixes)) ?? NONE,
      prefixes,
      children: NONE,
      text: "",
      position: parent?.element.text.length ?? 0,
    };
    parent?.children.push(element);
    this.#root ??= element;
    this.#open.push({ element, children: [], defaultNamespace: defaultNamespace ?? "", declarations });
  }

  #append(text: string): void {
    const current = this.#open.at(-1);
    if (current) current.element.text += text;
  }

  #leave(): void {
    const { element, children } = this.#open.pop()!;
    if (children.length === 0) return;
    element.children = children.slice(); // A copy has no spare room.
    if (!/[^ \t\r\n]/.test(element.text)) element.text = "";
  }

  /** A large reply repeats a few names millions of times. */
  #share(name: string): string {
    const known = this.#names.get(name);
    if (known === undefined) this.#names.set(name, name);
    return known ?? name;
  }
}

function resolve(prefixes: Prefixes | undefined, prefix: string): string {
  const namespace = namespaceOfPrefix(prefixes, prefix);
  if (!namespace) throw new XmlError("it uses a namespace prefix that it does not declare");
  return namespace;
}

function readAttribute(qualified: string, value: string, prefixes: Prefixes | undefined): XmlAttribute {
  const colon = qualified.indexOf(":");
  const prefix = qualified.slice(0, Math.max(colon, 0));
  return { namespace: prefix && resolve(prefixes, prefix), prefix, name: qualified.slice(colon + 1), value };
}

export function readXml(text: string): XmlElement {
  return new XmlReader().write(text).end();
}
