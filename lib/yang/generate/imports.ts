// Gives each module that a generated file mentions a prefix, and remembers to import it.
import { moduleOf, type NaimDocument } from "../../model/document/document.js";
import { parseSchemaPath, splitName } from "../../model/document/schema-path.js";
import { rewritePrefixes } from "../prefixes.js";
import { statement, type Written } from "./text.js";

export interface KnownNames {
  /** Each module's own prefix. */
  readonly prefixes: ReadonlyMap<string, string>;
  readonly identities: ReadonlySet<string>;
}

export class Imports {
  readonly #prefixes: Map<string, string>;

  constructor(
    document: NaimDocument,
    private readonly known: KnownNames,
  ) {
    this.#prefixes = new Map([[moduleOf(document), document.prefix]]);
  }

  /** Call it last. */
  statements(): Written[] {
    const imported = [...this.#prefixes].slice(1);
    return imported.map(([module, prefix]) => statement("import", module, statement("prefix", prefix)));
  }

  /** `module:name` as `prefix:name`. A bare name stays. */
  name(qualified: string): string {
    const { module, name } = splitName(qualified);
    return module ? `${this.#prefix(module)}:${name}` : name;
  }

  target(path: string): string {
    return parseSchemaPath(path).reduce((text, { module, name }) => `${text}/${this.#prefix(module)}:${name}`, "");
  }

  ifFeature(expression: string): string {
    return expression.replaceAll(/[^\s()]+/g, (word) => this.name(word));
  }

  xpath(xpath: string): string {
    return rewritePrefixes(xpath, {
      prefix: (module) => (this.known.prefixes.has(module) ? this.#prefix(module) : module),
      identity: (text, certain) =>
        certain && this.known.prefixes.has(splitName(text).module) ? this.name(text) : this.identity(text),
    });
  }

  /** Any text that is not an identity's name stays. */
  identity(text: string): string {
    return this.known.identities.has(text) ? this.name(text) : text;
  }

  /** A default, which may be an identity or an instance-identifier. */
  value(text: string): string {
    return text.startsWith("/") ? this.xpath(text) : this.identity(text);
  }

  #prefix(module: string): string {
    let prefix = this.#prefixes.get(module);
    if (prefix === undefined) {
      prefix = freeName(this.known.prefixes.get(module) ?? module, new Set(this.#prefixes.values()));
      this.#prefixes.set(module, prefix);
    }
    return prefix;
  }
}

/** Takes a name that is not in `taken` yet. */
export function freeName(wanted: string, taken: Set<string>): string {
  let name = wanted;
  for (let n = taken.size; taken.has(name); n++) name = `${wanted}-${n}`;
  taken.add(name);
  return name;
}
