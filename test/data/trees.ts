// Random configurations with every kind of node, from few enough values that two of them overlap.
import * as fc from "fast-check";
import type { Tree } from "../../lib/model/data/tree.js";
import { modelFrom } from "../support/model.js";

export const model = modelFrom(`module t { yang-version 1.1; namespace "urn:t"; prefix t;
  container top {
    leaf constructor { type string; }
    leaf flag { type empty; }
    leaf-list ordered { type uint8; ordered-by user; }
    leaf-list unordered { type string; }
    container present { presence "on"; leaf size { type uint8; } }
    container plain { leaf on { type boolean; } }
    list rule {
      key "name number"; ordered-by user;
      leaf name { type string; } leaf number { type int8; }
      choice how { leaf drop { type empty; } case send { leaf to { type string; } container via { leaf port { type uint8; } } } }
      list hop { key id; ordered-by user; leaf id { type string; } leaf cost { type uint8; } }
    }
  }
}`);

const some = (members: Record<string, fc.Arbitrary<unknown>>, requiredKeys: string[] = []) =>
  fc.record(members, { requiredKeys, noNullPrototype: true });
const small = fc.nat(6);
const word = fc.constantFrom("a", "b", "", `it's "x"`, "]/[");
const entries = (entry: fc.Arbitrary<any>, selector = (each: any) => each) =>
  fc.uniqueArray(entry, { minLength: 1, maxLength: 7, selector });

const how = fc.oneof(some({ drop: fc.constant([null]) }), some({ to: word, via: some({ port: small }, ["port"]) }));
const hop = entries(some({ id: word, cost: small }, ["id"]), ({ id }) => id);
const rule = fc
  .tuple(some({ name: word, number: fc.nat(1), hop }, ["name", "number"]), how)
  .map(([own, chosen]) => ({ ...own, ...chosen }));

export const tree = some({
  constructor: word as any,
  flag: fc.constant([null]),
  ordered: entries(small),
  unordered: entries(word),
  present: some({ size: small }),
  plain: some({ on: fc.boolean() }, ["on"]),
  rule: entries(rule, ({ name, number }) => `${name} ${number}`),
}).map((top) => (Object.keys(top).length > 0 ? { "t:top": top } : {}) as Tree);

/** Text to compare by: members are sorted, and so is the one list whose order means nothing. */
export const canonical = (data: unknown) =>
  JSON.stringify(data, (name, value) => {
    if (Array.isArray(value)) return name === "unordered" ? value.toSorted((a, b) => a.localeCompare(b)) : value;
    return value && typeof value === "object"
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => a.localeCompare(b)))
      : value;
  });
