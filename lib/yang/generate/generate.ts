// NAIM Documents to YANG 1.1 that compiles back to the same model. Annotations have no place in YANG.
import { type Deviation, moduleOf, type NaimDocument } from "../../model/document/document.js";
import type { YangSource } from "../statement.js";
import { Imports, type KnownNames } from "./imports.js";
import { described, NodeWriter } from "./nodes.js";
import { each, formatYang, optional, statement, type Written } from "./text.js";

/** One file for each Document, in the same order. */
export function generateYang(documents: readonly NaimDocument[]): YangSource[] {
  const known: KnownNames = {
    prefixes: new Map(documents.map((document) => [moduleOf(document), document.prefix])),
    identities: new Set(documents.flatMap((it) => it.identities?.map(({ name }) => `${moduleOf(it)}:${name}`) ?? [])),
  };
  const groupingNames = new Map<string, Set<string>>();
  return documents.map((document) => {
    const imports = new Imports(document, known);
    const nodes = new NodeWriter(
      imports,
      groupingNames.getOrInsertComputed(moduleOf(document), () => new Set()),
    );
    const body = [...definitions(document, imports, nodes), ...tree(document, imports, nodes)];
    const submodules = documents.filter(({ belongsTo }) => belongsTo === document.name).map(({ name }) => name);
    const root = statement(
      document.belongsTo ? "submodule" : "module",
      document.name,
      header(document),
      imports.statements(),
      each("include", submodules),
      optional("organization", document.organization),
      optional("contact", document.contact),
      described(document),
      optional("revision", document.revision),
      body,
    );
    return { file: `${document.name}.yang`, text: formatYang(root) };
  });
}

function header({ belongsTo, namespace, prefix }: NaimDocument): Written[] {
  const [version, own] = [statement("yang-version", "1.1"), statement("prefix", prefix)];
  return belongsTo
    ? [version, statement("belongs-to", belongsTo, own)]
    : [version, statement("namespace", namespace), own];
}

function definitions(document: NaimDocument, imports: Imports, nodes: NodeWriter): Written[] {
  const { extensionDefinitions = [], features = [], identities = [], typedefs = [] } = document;
  return [
    ...nodes.extensions(document.extensions),
    ...extensionDefinitions.map((it) =>
      statement("extension", it.name, optional("argument", it.argument), described(it)),
    ),
    ...features.map((it) => statement("feature", it.name, nodes.ifFeatures(it.ifFeatures), described(it))),
    ...identities.map((it) =>
      statement("identity", it.name, nodes.ifFeatures(it.ifFeatures), nodes.bases(it.bases), described(it)),
    ),
    ...typedefs.map((it) =>
      statement(
        "typedef",
        it.name,
        nodes.type(it.type),
        optional("units", it.units),
        optional("default", it.default && imports.value(it.default)),
        described(it),
      ),
    ),
  ];
}

function tree(document: NaimDocument, imports: Imports, nodes: NodeWriter): Written[] {
  return [
    ...nodes.items(document.children),
    ...(document.augments ?? []).map((it) =>
      statement(
        "augment",
        imports.target(it.target),
        optional("when", it.when && imports.xpath(it.when)),
        described(it),
        nodes.items(it.children),
      ),
    ),
    ...runsOfOneTarget(document.deviations ?? []).map((run) =>
      statement(
        "deviation",
        imports.target(run[0]!.target),
        described(run[0]!),
        run.map((it) => statement("deviate", it.deviate, nodes.properties(it))),
      ),
    ),
    ...nodes.groupings(document),
  ];
}

function runsOfOneTarget(deviations: readonly Deviation[]): Deviation[][] {
  const runs: Deviation[][] = [];
  for (const deviation of deviations) {
    const last = runs.at(-1)?.[0];
    const joins = last?.target === deviation.target && ![last.deviate, deviation.deviate].includes("not-supported");
    if (joins) runs.at(-1)!.push(deviation);
    else runs.push([deviation]);
  }
  return runs;
}
