// A Document's nodes and types as YANG statements.
import type { Described, DocumentItem, DocumentNode, NaimDocument } from "../../model/document/document.js";
import type { ExtensionUse, Properties, TypeUse } from "../../model/document/document.js";
import type { Expression } from "../../model/schema.js";
import { WRITTEN_IN } from "../qualify.js";
import { freeName, type Imports } from "./imports.js";
import { each, optional, statement, type Written } from "./text.js";

export function described({ status, description, reference }: Described): Written[] {
  return [optional("status", status), optional("description", description), optional("reference", reference)].filter(
    (written) => written !== undefined,
  );
}

function origin(writtenIn: string | undefined): Written | undefined {
  return optional("reference", writtenIn && WRITTEN_IN + writtenIn);
}

export class NodeWriter {
  readonly #conditional: Written[] = [];
  readonly #groupingNames = new Map<string, string>();

  /** `takenNames` are the groupings of the whole module, whose submodules share one scope. */
  constructor(
    private readonly imports: Imports,
    private readonly takenNames: Set<string>,
  ) {}

  /** Call it after all the other nodes are written. */
  groupings({ groupings = [] }: NaimDocument): Written[] {
    const own = groupings.map(({ name, children }) =>
      statement("grouping", this.#groupingName(name), this.items(children)),
    );
    return [...own, ...this.#conditional];
  }

  items(items: readonly DocumentItem[] = []): Written[] {
    return items.flatMap((item) =>
      item.kind === "uses" ? statement("uses", this.#groupingName(item.name)) : this.#node(item),
    );
  }

  properties(node: Properties): Written[] {
    const { imports } = this;
    const isRequired = node.mandatory || node.minElements;
    return [
      node.type && this.type(node.type),
      optional("units", node.units),
      each("default", isRequired ? [] : node.defaults?.map((value) => imports.value(value))),
      optional("config", node.config),
      optional("mandatory", node.mandatory),
      optional("min-elements", node.minElements),
      optional("max-elements", node.maxElements),
      node.unique?.map((paths) => statement("unique", paths.map((path) => imports.xpath(path)).join(" "))),
      node.must?.map(({ xpath, writtenIn, errorMessage, errorAppTag }) =>
        statement(
          "must",
          imports.xpath(xpath),
          optional("error-message", errorMessage),
          optional("error-app-tag", errorAppTag),
          origin(writtenIn),
        ),
      ),
      this.extensions(node.extensions),
    ].flatMap((written) => written ?? []);
  }

  type(type: TypeUse): Written {
    const { imports } = this;
    return statement(
      "type",
      imports.name(type.name),
      optional("fraction-digits", type.fractionDigits),
      optional("range", type.range),
      optional("length", type.length),
      type.patterns?.map(({ regex, invertMatch, errorMessage }) =>
        statement(
          "pattern",
          regex,
          each("modifier", invertMatch ? ["invert-match"] : []),
          optional("error-message", errorMessage),
        ),
      ),
      type.enums?.map((it) => statement("enum", it.name, optional("value", it.value), described(it))),
      type.bits?.map((it) => statement("bit", it.name, optional("position", it.position), described(it))),
      this.bases(type.bases),
      optional("path", type.path && imports.xpath(type.path)),
      optional("require-instance", type.requireInstance),
      type.types?.map((member) => this.type(member)),
    );
  }

  bases(bases: readonly string[] = []): Written[] {
    return bases.map((base) => statement("base", this.imports.name(base)));
  }

  ifFeatures(expressions: readonly string[] = []): Written[] {
    return expressions.map((expression) => statement("if-feature", this.imports.ifFeature(expression)));
  }

  extensions(extensions: readonly ExtensionUse[] = []): Written[] {
    return extensions.map(({ name, argument }) => statement(this.imports.name(name), argument));
  }

  when(condition: Expression | undefined): Written | undefined {
    return condition && statement("when", this.imports.xpath(condition.xpath), origin(condition.writtenIn));
  }

  #node(node: DocumentNode): Written[] {
    const isParameters = node.kind === "input" || node.kind === "output";
    if (isParameters && !node.children) return [];
    const conditions = [...(node.when ?? [])];
    const ownContext = node.kind === "choice" || node.kind === "case" ? "parent" : "self";
    const own = conditions[0]?.context === ownContext ? conditions.shift() : undefined;
    const written = statement(
      node.kind,
      isParameters ? undefined : node.name,
      this.when(own),
      this.ifFeatures(node.ifFeatures),
      optional("key", node.keys?.join(" ")),
      optional("ordered-by", node.orderedByUser ? "user" : undefined),
      optional("presence", node.presence),
      this.properties(node),
      described(node),
      this.items(node.children),
    );
    return [conditions.reduce((inner, condition) => this.#usedWhen(condition, node.name, inner), written)];
  }

  /** A condition whose context is the parent can be written only on a uses statement. */
  #usedWhen(condition: Expression, name: string, inner: Written): Written {
    const grouping = freeName(`${name}-conditional`, this.takenNames);
    this.#conditional.push(statement("grouping", grouping, inner));
    return statement("uses", grouping, this.when(condition));
  }

  #groupingName(name: string): string {
    return this.#groupingNames.getOrInsertComputed(name, () => freeName(name, this.takenNames));
  }
}
