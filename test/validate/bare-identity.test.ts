import { describe, expect, test } from "vitest";
import { modelOf } from "../../lib/model/open-model.js";
import { validateConfig } from "../../lib/model/validate/whole.js";
import { generateYang } from "../../lib/yang/generate/generate.js";
import { documentsFrom } from "../support/model.js";

const documents = documentsFrom(
  `module g { yang-version 1.1; namespace urn:g; prefix g; identity base; identity own { base base; }
    grouping x {
      leaf t { type identityref { base base; } }
      leaf a { type empty; must "../t = 'own'"; }
      leaf b { type empty; must "../t = 'user'"; }
      leaf c { type empty; when "../t = 'own'"; }
      leaf d { type empty; when "../t != 'user'"; } } }`,
  `module u { yang-version 1.1; namespace urn:u; prefix u; import g { prefix g; }
    identity user { base g:base; } container k { uses g:x; } }`,
);

// The verdicts are yanglint's.
describe.each([
  ["as written", documents],
  ["through generated YANG", documentsFrom(...generateYang(documents).map(({ text }) => text))],
])("a bare identity in a grouping is of the grouping's module, %s", (_, source) => {
  test.each([
    ["g:own", ["a", "c", "d"]],
    ["u:user", ["d"]],
  ])("%s allows %j", (t, allowed) => {
    const isValid = (leaf: string) => {
      const { problems, violations } = validateConfig(modelOf(source), { "u:k": { t, [leaf]: [null] } });
      return problems.length + violations.length === 0;
    };
    expect(["a", "b", "c", "d"].filter(isValid)).toEqual(allowed);
  });
});
