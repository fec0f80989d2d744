import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { revert } from "../../lib/ir/plan/effect.js";
import { diff, toEdits } from "../../lib/model/data/diff.js";
import { applyEdits } from "../../lib/model/data/draft.js";
import { parsePath, PathError } from "../../lib/model/data/parse-path.js";
import { formatPath, startsWith } from "../../lib/model/data/path.js";
import { explainMiss, resolveChild } from "../../lib/model/data/resolve.js";
import { getAt, overlapping, pick } from "../../lib/model/data/select.js";
import type { Tree } from "../../lib/model/data/tree.js";
import { walk } from "../../lib/model/data/walk.js";
import { modelFrom } from "../support/model.js";
import { canonical, model, tree } from "./trees.js";

const RUNS = { seed: 7, numRuns: 300 };
const pathsIn = (data: Tree) => Array.from(walk(model.root, [], data), ({ path }) => path).slice(1);

describe("paths", () => {
  test("a key with any characters survives formatting and parsing", async () => {
    const name = fc.string({ unit: fc.constantFrom("'", '"', "]", "[", "/", "=", " ", "\n", "\\", "a", "é", "😀") });
    await fc.assert(
      fc.property(name, fc.integer({ min: -128, max: 127 }), name, (first, number, id) => {
        const path = [
          { member: "t:top" },
          { member: "rule", keys: { name: first, number } },
          { member: "hop", keys: { id } },
        ];
        expect(parsePath(model, formatPath(path)).path).toEqual(path);
      }),
      RUNS,
    );
  });

  test("other spellings mean the same", () => {
    const { path } = parsePath(model, `/top/t:rule[ number = 07 ][t:name="a"]/`);
    expect(formatPath(path)).toBe("/t:top/rule[name='a'][number='7']");
  });

  test("any text is a path or a PathError", async () => {
    const part = fc.constantFrom(
      "/",
      "top",
      "rule",
      "[",
      "]",
      "name",
      "=",
      "'",
      '"',
      "t:",
      ".",
      "ordered",
      "1",
      "__proto__",
    );
    const outcome = (text: string) => {
      try {
        return parsePath(model, text).node.model === model;
      } catch (error) {
        return error instanceof PathError && error.expected !== "";
      }
    };
    await fc.assert(
      fc.property(fc.string({ unit: part }), (rest) => outcome(`/top${rest}`)),
      RUNS,
    );
    expect(outcome(`/top/rule[name='${"''".repeat(5_000_000)}`)).toBe(true);
  });

  test("notifications and the protocol's own rpcs are never suggested, nor make a name ambiguous", () => {
    const { root } = modelFrom(
      'module a { namespace "urn:a"; prefix a; container locks; notification locked; rpc lock; }',
      'module b { namespace "urn:b"; prefix b; notification locks; }',
    );
    expect(explainMiss(root, "lockd").expected).toBe("one of: a:locks");
    expect(resolveChild(root, "locks")?.member).toBe("a:locks");
  });
});

describe("diff", () => {
  test("its edits turn one configuration into the other, order included", async () => {
    await fc.assert(
      fc.property(tree, tree, (before, after) => {
        const untouched = canonical(before);
        expect(canonical(applyEdits(model, before, toEdits(model, diff(model, before, after))))).toBe(canonical(after));
        expect(canonical(before)).toBe(untouched);
        expect(diff(model, after, structuredClone(after))).toEqual([]);
      }),
      RUNS,
    );
  });

  test("moving one entry is one edit, however far it goes", () => {
    const ordered = Array.from({ length: 200 }, (_, index) => index);
    for (const moved of [
      [199, ...ordered.slice(0, -1)],
      [...ordered.slice(1), 0],
    ])
      expect(toEdits(model, diff(model, { "t:top": { ordered } }, { "t:top": { ordered: moved } }))).toHaveLength(1);
  });

  test("revert is its exact inverse, and does nothing where nothing happened", async () => {
    await fc.assert(
      fc.property(tree, tree, fc.boolean(), (before, after, readBack) => {
        for (const now of [after, before]) {
          const reverted = revert(model, now, diff(model, before, after), readBack);
          expect([canonical(reverted.tree), reverted.left]).toEqual([canonical(before), []]);
        }
      }),
      RUNS,
    );
  });

  test("revert keeps what someone else has written since", () => {
    const top = (size: number, on: boolean) => ({ "t:top": { present: { size }, plain: { on } } });
    const { tree: reverted, left } = revert(model, top(3, true), diff(model, top(1, false), top(2, true)), true);
    expect([reverted, left.length]).toEqual([top(3, false), 1]);
  });
});

describe("selection", () => {
  const withPaths = tree.chain((data) =>
    fc.tuple(fc.constant(data), fc.shuffledSubarray(pathsIn(data), { maxLength: Math.min(4, pathsIn(data).length) })),
  );

  test("pick keeps the subtrees that are asked for, the way to them, and nothing else, in order", async () => {
    await fc.assert(
      fc.property(withPaths, ([data, paths]) => {
        const picked = pick(model, data, paths);
        const isKey = (path: any) => Object.hasOwn(path.at(-2)?.keys ?? {}, path.at(-1).member);
        const wanted = pathsIn(data).filter((path) =>
          paths.some((each) => startsWith(path, each) || startsWith(each, isKey(path) ? path.slice(0, -1) : path)),
        );
        expect(pathsIn(picked).map(formatPath)).toEqual(wanted.map(formatPath));
        for (const path of paths) expect(getAt(picked, path)).toBe(getAt(data, path));
      }),
      RUNS,
    );
  });

  test("overlapping agrees with comparing every pair", async () => {
    await fc.assert(
      fc.property(withPaths, ([data, paths]) => {
        const overlaps = overlapping(paths);
        return pathsIn(data).every(
          (path) => overlaps(path) === paths.some((each) => startsWith(path, each) || startsWith(each, path)),
        );
      }),
      RUNS,
    );
  });
});
