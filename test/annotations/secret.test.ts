import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { isHarmless, riskOf } from "../../lib/model/annotations/risk.js";
import { isSecret, redact } from "../../lib/model/annotations/secret.js";
import { modelOf } from "../../lib/model/open-model.js";
import { findNode } from "../../lib/model/view/uri.js";
import { documentsFrom } from "../support/model.js";

const NACM = `module ietf-netconf-acm { namespace "urn:nacm"; prefix nacm; extension default-deny-all; }`;

function modelWith(body: string, annotations: Record<string, any> = {}) {
  const yang = `module m { yang-version 1.1; namespace "urn:m"; prefix m; import ietf-netconf-acm { prefix n; }
    typedef crypt-hash { type string; } typedef stored { type crypt-hash; } ${body} }`;
  return modelOf(documentsFrom(NACM, yang), { annotate: (path) => annotations[path] });
}

function secretAt(path: string, type = "type string;") {
  const [leaf, ...above] = path.split("/").reverse();
  const body = above.reduce((inner, name) => `container ${name} { ${inner} }`, `leaf ${leaf} { ${type} }`);
  return isSecret(findNode(modelWith(body), path));
}

describe("isSecret", () => {
  it.each(
    `password admin-password-hashed shared-secret wpa2-psk private-key auth_key authKey authenticationPassword md5/key
     passphrase api-token key-string key-string/hexadecimal-string pre-shared-key/ascii-text password/config/value cak
     secret5 vrrp/auth-data community-string snmp/community snmp/community/name snmp-server/community-name`.split(
      /\s+/,
    ),
  )("hides %s", (path) => expect(secretAt(path)).toBe(true));

  it.each(
    `description password-min-length password-type key-chain key-chain/name keychain key-id key-name public-key
     authorized-key/key-data bgp/community bgp/community/name send-community snmp/community/index snmp/contact
     passive bypass-name update-tokens authentication/type password/created-on`.split(/\s+/),
  )("shows %s", (path) => expect(secretAt(path)).toBe(false));

  it("needs a type that can hold a credential", () => {
    expect(secretAt("password", "type boolean;")).toBe(false);
    expect(secretAt("password", "type empty;")).toBe(false);
    expect(secretAt("tunnel/key", "type union { type string; type uint32; }")).toBe(false);
    expect(secretAt("key", "type binary;")).toBe(true);
  });

  it("knows hash types under any name", () => {
    expect(secretAt("login", "type stored;")).toBe(true);
    expect(secretAt("login", "type union { type uint8; type stored; }")).toBe(true);
  });

  it("inherits default-deny-all, except to keys and from operations", () => {
    const model = modelWith(`
      list vault { n:default-deny-all; key id; leaf id { type string; } choice c { leaf code { type uint32; } } }
      rpc restart { n:default-deny-all; input { leaf delay { type string; } leaf password { type string; } } }`);
    const paths = ["vault", "vault/id", "vault/code", "restart/input/delay", "restart/input/password"];
    expect(paths.filter((path) => isSecret(findNode(model, path)))).toEqual(["vault/code", "restart/input/password"]);
  });

  it("judges a reference by its target", () => {
    const model = modelWith(`
      container snmp { list community { key name; leaf name { type string; } } }
      leaf-list ids { type string; }
      leaf uses { type leafref { path "/snmp/community/name"; } }
      leaf auth-key { type leafref { path "/ids"; } }`);
    const paths = ["snmp/community/name", "uses", "auth-key"];
    expect(paths.map((path) => isSecret(findNode(model, path)))).toEqual([true, true, false]);
  });

  it("lets an annotation decide either way, but a parent's cannot reveal a password", () => {
    const two = "leaf note { type string; } leaf password { type string; }";
    const model = modelWith(
      `container a { ${two} } container b { ${two} } container c { n:default-deny-all; ${two} }`,
      {
        "/m:a/note": { secret: true },
        "/m:a/password": { secret: false },
        "/m:b": { secret: true },
        "/m:c": { secret: false },
      },
    );
    const paths = ["a/note", "a/password", "b/note", "c/note", "c/password"];
    expect(paths.filter((path) => isSecret(findNode(model, path)))).toEqual(["a/note", "b/note", "c/password"]);
  });
});

describe("redact", () => {
  const model = modelWith(`list user { key name; leaf name { type string; } leaf password { type string; }
    leaf-list psk { type string; } anydata extra; }`);
  const user = findNode(model, "user");

  it("takes the root, a list, an entry or a value", () => {
    const [entry, hidden] = [
      { name: "a", password: "p", psk: ["1", "2"] },
      { name: "a", password: "<secret>", psk: ["<secret>", "<secret>"] },
    ];
    expect(redact(model.root, { "m:user": [entry] })).toEqual({ "m:user": [hidden] });
    expect(redact(user, [entry])).toEqual([hidden]);
    expect(redact(user, entry)).toEqual(hidden);
    expect(redact(findNode(model, "user/psk"), "1")).toBe("<secret>");
    expect(entry.password).toBe("p");
  });

  it("judges what has no schema by its name", () => {
    const loose = { uid: "7", "v:radius": [{ secret: "s" }], raw: { "@xml": "<raw><v:password>s</v:password></raw>" } };
    const hidden = { uid: "7", "v:radius": [{ secret: "<secret>" }], raw: { "@xml": "<secret>" } };
    expect(redact(user, { ...loose, extra: loose })).toEqual({ ...hidden, extra: hidden });
  });

  it("returns the same object when nothing is secret", () => {
    const data = [{ name: "a", extra: { colour: ["red"] } }];
    expect(redact(user, data)).toBe(data);
  });

  it("leaves no password, at any depth and under any member name", async () => {
    const names = fc.array(fc.oneof(fc.constantFrom("__proto__", "constructor", "extra", "name"), fc.string()));
    await fc.assert(
      fc.property(names, (members) => {
        const data = members.reduce<any>((inner, name) => ({ [name]: [inner] }), { password: "planted" });
        expect(JSON.stringify(redact(user, data))).not.toContain("planted");
      }),
      { seed: 1 },
    );
  });
});

describe("risk", () => {
  const two = "leaf x { type string; } choice c { leaf y { type string; } }";
  const model = modelWith(`container a { ${two} } container b { ${two} } container plain { ${two} }`, {
    "/m:a": { risk: "harmless" },
    "/m:b": { risk: "harmless" },
    "/m:b/y": { risk: "high" },
  });

  it("is inherited, and a parent is harmless only if all below it is", () => {
    const paths = ["a", "a/y", "b", "b/x", "b/y", "plain/x"];
    expect(paths.filter((path) => isHarmless(findNode(model, path)))).toEqual(["a", "a/y", "b/x"]);
    expect(riskOf(findNode(model, "plain/x"))).toBe("normal");
  });
});
