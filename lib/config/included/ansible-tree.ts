// Ansible's hosts and groups, whichever format they were written in.
import { UserError } from "../user-error.js";
import { MAX_DEVICES } from "./listed.js";

export type Variables = Readonly<Record<string, unknown>>;

export interface Group {
  readonly parents: Set<string>;
  variables: Variables;
}

export interface Host {
  readonly place: string;
  readonly groups: Set<string>;
  variables: Variables;
}

const RANGE = /\[(\w*):(\w+)(?::(\d+))?\]/;
const LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

/** `[01:12]`, `[a:f]` and `[1:9:2]`. */
function* membersOf([range, first = "", last = "", stride = "1"]: RegExpExecArray, place: string): Generator<string> {
  const isLetters = /^[a-z]{2}$/i.test(first + last);
  const [from = 0, to = 0] = [first, last].map((end) => (isLetters ? LETTERS.indexOf(end) : Number(end)));
  if (!(from <= to && Number.isSafeInteger(to)) || Number(stride) < 1)
    throw new UserError(`${place}: ${range} is not a range. Write one as [01:12] or [a:f].`);
  for (let at = from; at <= to; at += Number(stride))
    yield isLetters ? LETTERS.charAt(at) : String(at).padStart(first.length, "0");
}

function* expand(pattern: string, place: string): Generator<string> {
  const range = RANGE.exec(pattern);
  if (!range) return yield pattern;
  for (const member of membersOf(range, place)) yield* expand(pattern.replace(RANGE, member), place);
}

export class AnsibleTree {
  readonly hosts = new Map<string, Host>();
  private readonly groups = new Map<string, Group>();
  private readonly depths = new Map([["all", 0]]);
  private mentions = 0;

  constructor(private readonly file: string) {}

  group(name: string): Group {
    return this.groups.getOrInsertComputed(name, () => ({
      parents: new Set(name === "all" ? [] : ["all"]),
      variables: {},
    }));
  }

  /** `pattern` may have ranges and a port: `edge[01:12]:830`. */
  addHosts(pattern: string, group: string, variables: Variables, place: string): void {
    if (pattern.length > 300) throw new UserError(`${place}: This host name is too long. Shorten it.`);
    const [, names = pattern, port] = /^((?:[^:[]|\[[^\]]*\])+):(\d+)$/.exec(pattern) ?? [];
    for (const name of expand(names, place)) {
      const host = this.hosts.get(name) ?? { place, groups: new Set(), variables: {} };
      host.groups.add(group);
      host.variables = { ...host.variables, ...(port && { ansible_port: port }), ...variables };
      if (this.hosts.set(name, host).size > MAX_DEVICES || ++this.mentions > 10 * MAX_DEVICES)
        throw new UserError(`${place}: That is more than ${MAX_DEVICES} hosts. Check the ranges.`);
    }
  }

  private depthOf(name: string, below: readonly string[] = []): number {
    if (below.includes(name) || below.length > 100)
      throw new UserError(`${this.file}: The group ${name} is among its own children, or nested too deeply.`);
    const depth =
      this.depths.get(name) ??
      1 + Math.max(...Array.from(this.group(name).parents, (parent) => this.depthOf(parent, [...below, name])));
    this.depths.set(name, depth);
    return depth;
  }

  /** In the order in which Ansible lays their variables over each other: by depth, priority and name. */
  groupsOf(host: Host): string[] {
    const names = new Set(host.groups);
    if (names.size > 1) names.delete("ungrouped");
    for (const name of names) for (const parent of this.group(name).parents) names.add(parent);
    const priority = (name: string): number => Number(this.group(name).variables.ansible_group_priority ?? 1);
    return [...names].sort(
      (a, b) => this.depthOf(a) - this.depthOf(b) || priority(a) - priority(b) || (a < b ? -1 : 1),
    );
  }
}
