// Configurations for a model. Each grows around a few nodes, is repaired until its constraints hold, and may then be harmed.
import { rivalsOf } from "../../lib/model/data/cases.js";
import type { InstancePath } from "../../lib/model/data/path.js";
import { getAt } from "../../lib/model/data/select.js";
import { isSequence, walk } from "../../lib/model/data/walk.js";
import type { Model, SchemaNode } from "../../lib/model/schema.js";
import { parseText } from "../../lib/model/types/value.js";
import type { Violation } from "../../lib/model/validate/constraint.js";
import { constraintsOf } from "../../lib/model/validate/constraints-of.js";
import { decodeJson } from "../../lib/model/validate/decode.js";
import { validateConfig } from "../../lib/model/validate/whole.js";
import { isData, isKey, lineageOf } from "../../lib/model/xpath/schema-tree.js";
import type { Random } from "./random.js";
import { doubtfulValue, goodValue } from "./values.js";

export type Config = Record<string, any>;

const MOST_REPAIRS = 12;

const configurable = (node: SchemaNode): SchemaNode[] =>
  node.dataChildren.filter((child) => child.config && isData(child));

export class Generator {
  private readonly nodes: SchemaNode[] = [];
  private readonly constrained: SchemaNode[];

  constructor(
    private readonly model: Model,
    private readonly random: Random,
  ) {
    this.nodes.push(...configurable(model.root));
    for (const node of this.nodes) this.nodes.push(...configurable(node));
    this.constrained = this.nodes.filter((node) => constraintsOf(node).length > 0 || node.parent?.kind === "case");
  }

  /** Mostly valid, and canonical. */
  repaired(start: Config = {}): Config {
    let config = structuredClone(start);
    const first = this.anyNode();
    this.add(config, first);
    for (let more = this.random.below(5); more > 0; more--) this.add(config, this.near(first));
    for (let round = 0; ; round++) {
      config = this.canonical(config);
      const { violations } = validateConfig(this.model, config);
      if (violations.length === 0 || round === MOST_REPAIRS) return config;
      for (const violation of violations.slice(0, 10)) this.repair(config, violation, round >= MOST_REPAIRS - 4);
    }
  }

  /** With more nodes and other values: canonical, but with no regard to constraints. */
  grown(start: Config): Config {
    const config = structuredClone(start);
    const instances = [...walk(this.model.root, [], start)].slice(1);
    for (const { node, path } of instances) {
      if (node.kind !== "leaf" || isKey(node) || this.random.chance(30)) continue;
      this.enter(config, path.slice(0, -1))[node.member] = goodValue(node, this.random);
    }
    for (let more = 6; more > 0; more--)
      this.add(config, this.near(this.random.pick(instances)?.node ?? this.anyNode()));
    return this.canonical(config);
  }

  private canonical(config: Config): Config {
    return decodeJson(this.model.root, config, { mode: "strict", content: "config" }).value as Config;
  }

  /** One change that may or may not leave the configuration valid. */
  harm(config: Config): void {
    const { random } = this;
    const instances = [...walk(this.model.root, [], config)].slice(1);
    const leaves = instances.filter(({ node }) => node.kind === "leaf");
    const kind = random.below(20);
    const { node, path } = random.pick(kind < 10 ? leaves : instances) ?? {};
    if (!node || !path) return;
    const parent = this.enter(config, path.slice(0, -1));
    if (kind < 8) parent[node.member] = doubtfulValue(node, random);
    else if (kind < 10) parent[node.member] = goodValue(node, random);
    else if (kind < 14) this.remove(config, path);
    else if (kind < 17) this.add(config, this.near(node));
    else if (kind === 19)
      parent[random.pick([...node.dataParent!.dataChildren.map(({ name }) => name), "stray"])] ??= "1";
    else if (isSequence(node)) parent[node.member].push(this.copyOf(node, parent[node.member][0]));
    else this.put(parent, random.pick(rivalsOf(node)) ?? node, false);
  }

  private copyOf(list: SchemaNode, entry: any): unknown {
    const key = list.keys[0] && this.random.chance(70) && list.child(list.keys[0]);
    return key ? { ...structuredClone(entry), [key.member]: goodValue(key, this.random) } : structuredClone(entry);
  }

  /** A walk from the top gives small modules their turn beside huge ones. */
  private anyNode(): SchemaNode {
    const { random } = this;
    if (random.chance(75))
      return random.pick(random.chance(65) && this.constrained.length ? this.constrained : this.nodes);
    return this.somewhereIn(this.model.root);
  }

  private somewhereIn(node: SchemaNode): SchemaNode {
    const child = this.random.pick(configurable(node));
    return child ? this.somewhereIn(child) : node;
  }

  private near(node: SchemaNode): SchemaNode {
    return this.somewhereIn(this.random.pick(lineageOf(node).slice(-4)));
  }

  /** Makes an instance of `node` below `from`, and gives the object that holds it. */
  private add(config: Config, node: SchemaNode, from: InstancePath = []): Config {
    let parent = this.enter(config, from);
    for (const step of lineageOf(node).slice(from.length, -1)) parent = this.put(parent, step);
    this.put(parent, node);
    return parent;
  }

  private put(parent: Config, node: SchemaNode, clearsRivals = true): Config {
    const { random } = this;
    if (clearsRivals) for (const { member } of rivalsOf(node)) delete parent[member];
    if (!isSequence(node)) return (parent[node.member] ??= node.type ? goodValue(node, random) : {});
    const entries = (parent[node.member] ??= []);
    if (node.type) entries.push(goodValue(node, random));
    else if (entries.length === 0 || random.chance(15)) {
      entries.push(Object.fromEntries(node.keys.map((key) => [key, goodValue(node.child(key)!, random)])));
    }
    return entries.at(-1);
  }

  private enter(config: Config, path: InstancePath): Config {
    return path.reduce((parent: Config, { member, keys }) => {
      if (!keys) return (parent[member] ??= {});
      return parent[member]?.find((entry: Config) => hasKeys(entry, keys)) ?? {};
    }, config);
  }

  private remove(config: Config, path: InstancePath): void {
    const { member, keys } = path.at(-1)!;
    const parent = this.enter(config, path.slice(0, -1));
    if (keys) parent[member] = parent[member]?.filter((entry: Config) => !hasKeys(entry, keys));
    if (!keys || !parent[member]?.length) delete parent[member];
  }

  private repair(config: Config, { tag, path, message }: Violation, givesUp: boolean): void {
    const { random } = this;
    const node = path.reduce((parent, { member }) => parent.child(member)!, this.model.root);
    const choice = /^The choice (\S+)/.exec(message)?.[1];
    if (choice) {
      const members = configurable(node).filter(({ parent }) => parent?.parent?.name === choice);
      if (members.length) this.add(config, this.somewhereIn(random.pick(members)), path);
    } else if (tag === "missing-element" || tag === "too-few-elements") {
      this.add(config, node, path.slice(0, -1));
    } else if (givesUp || !this.satisfy(config, node, path, tag)) {
      // A key goes with its entry, and a default with whatever makes it exist.
      const held = path.findLastIndex((_, at) => getAt(structuredClone(config), path.slice(0, at + 1)) !== undefined);
      this.remove(config, path.slice(0, isKey(node) ? -1 : Math.max(1, held + 1)));
    }
  }

  /** Gives the leaves that a constraint looks at values that it may like: its own literals, or the node's value. */
  private satisfy(config: Config, node: SchemaNode, path: InstancePath, tag: string): boolean {
    const { random, model } = this;
    const kind = tag === "instance-required" ? "reference" : tag.replace("-violation", "");
    const constraint = random.pick(constraintsOf(node).filter((each) => each.kind === kind));
    const leaves = constraint?.reaches().filter((reach) => reach.node.type) ?? [];
    const { node: leaf, anchor } = (kind === "reference" ? leaves.at(-1) : random.pick(leaves)) ?? {};
    if (!leaf) return false;
    const own = path.at(-1)?.keys?.["."] ?? this.enter(config, path.slice(0, -1))[node.member];
    const literals = Array.from(
      constraint.statement.slice(6, -1).matchAll(/'([^']*)'|"([^"]*)"|\b(\d+)\b/g),
      (found) => found[1] ?? found[2] ?? found[3]!,
    );
    const texts =
      kind === "reference"
        ? [String(own)]
        : literals.flatMap((text) => [text, random.pick([...model.derivedIdentities(text)]) ?? text]);
    const liked = texts.map((text) => parseText(leaf, text)).flatMap((parsed) => (parsed.ok ? [parsed.value] : []));
    const value =
      (kind === "reference" || random.chance(80) ? random.pick(liked) : undefined) ?? goodValue(leaf, random);
    const holder = this.add(config, leaf, path.slice(0, Math.min(anchor!, lineageOf(leaf).length - 1)));
    holder[leaf.member] = leaf.kind === "leaf" ? value : [value];
    return true;
  }
}

function hasKeys(entry: Config, keys: Config): boolean {
  return Object.entries(keys).every(([key, value]) => String(key === "." ? entry : entry[key]) === String(value));
}
