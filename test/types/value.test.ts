import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { describeType } from "../../lib/model/types/describe.js";
import { defaultsOf, formatText, parseText, parseValue, resolvedType } from "../../lib/model/types/value.js";
import { nearest } from "../../lib/model/nearest.js";
import { modelFrom } from "../support/model.js";

const model = modelFrom(
  `module ietf-inet-types { namespace urn:inet; prefix inet;
    typedef ipv6-address { type string; } typedef ipv4-prefix { type string; } typedef ipv6-prefix { type string; } }`,
  `module ietf-yang-types { namespace urn:yang; prefix yang; typedef mac-address { type string; } typedef xpath1.0 { type string; } }`,
  `module other { namespace urn:other; prefix o; import t { prefix t; } identity optical { base t:medium; } identity radio { base t:medium; } }`,
  `module third { namespace urn:third; prefix h; import t { prefix t; } identity radio { base t:medium; } }`,
  `module t { yang-version 1.1; namespace urn:t; prefix t;
    import ietf-inet-types { prefix inet; } import ietf-yang-types { prefix yang; }
    identity medium; identity copper { base medium; }
    leaf mtu { type uint16 { range "68..max"; } default 0x5dc; }
    leaf big { type uint64; }
    leaf signed { type int64; }
    leaf ratio { type decimal64 { fraction-digits 2; range "-1.5..100 | 200"; } }
    leaf fine { type decimal64 { fraction-digits 18; } }
    leaf label { type string { length "1..3"; pattern "x.*" { modifier invert-match; } } }
    leaf anchored { type string { pattern '^[a-z]+$'; } }
    leaf blob { type binary { length "2"; } }
    leaf on { type boolean; }
    leaf flag { type empty; }
    leaf duplex { type enumeration { enum half; enum full; } }
    leaf flags { type bits { bit late { position 2; } bit early { position 1; } } }
    leaf medium { type identityref { base medium; } default copper; }
    leaf either { type union { type uint8; type leafref { path "../medium"; } type string { length 1; } } }
    leaf pointer { type instance-identifier; }
    leaf v6 { type inet:ipv6-address; } leaf net4 { type inet:ipv4-prefix; } leaf net6 { type inet:ipv6-prefix; }
    leaf mac { type yang:mac-address; } leaf filter { type yang:xpath1.0; }
    leaf password { type string { length "12..max"; } }
    list port { key "kind id"; leaf id { type uint8; } leaf kind { type identityref { base medium; } } }
  }`,
);
const leaf = (name: string) => model.root.child(`t:${name}`)!;
const outcome = (parsed: ReturnType<typeof parseValue>) => (parsed.ok ? parsed.value : undefined);
const no = undefined;

test.each<[string, unknown, unknown, unknown]>([
  ["mtu", 68, 68, 68],
  ["mtu", 67, no, no],
  ["mtu", "1500", no, 1500],
  ["mtu", "0x5dc", no, no],
  ["mtu", 100.5, no, no],
  ["big", "18446744073709551615", "18446744073709551615", "18446744073709551615"],
  ["big", "18446744073709551616", no, no],
  ["big", "+007", "7", "7"],
  ["big", 9007199254740991, no, "9007199254740991"],
  ["big", 2 ** 53, no, no],
  ["signed", "-9223372036854775808", "-9223372036854775808", "-9223372036854775808"],
  ["signed", "9223372036854775808", no, no],
  ["ratio", "1.500", "1.5", "1.5"],
  ["ratio", "-0.00", "0.0", "0.0"],
  ["ratio", 200, no, "200.0"],
  ["ratio", "100.01", no, no],
  ["ratio", "1.005", no, no],
  ["fine", 1e-7, no, "0.0000001"],
  ["fine", 0.1 + 0.2, no, no],
  ["fine", "9.223372036854775808", no, no],
  ["label", "😀😀😀", "😀😀😀", "😀😀😀"],
  ["label", "xy", no, no],
  ["label", 12, no, no],
  ["label", "a\0", no, no],
  ["label", "\ud800", no, no],
  ["label", "\uffff", no, no],
  ["anchored", "abc", no, "abc"],
  ["blob", "AAE=", "AAE=", "AAE="],
  ["blob", "AAEC", no, no],
  ["blob", "AAE", no, no],
  ["on", "true", no, no],
  ["flag", [null], [null], [null]],
  ["flag", null, no, no],
  ["duplex", "constructor", no, no],
  ["flags", "late  early", "early late", "early late"],
  ["flags", "late late", no, no],
  ["medium", "copper", "t:copper", "t:copper"],
  ["medium", "optical", no, "other:optical"],
  ["medium", "radio", no, no],
  ["medium", "t:medium", no, no],
  ["medium", "t:optical", no, no],
  ["either", "5", "5", 5],
  ["either", "other:radio", "other:radio", "other:radio"],
  [
    "pointer",
    `/t:port[id="01"][kind='copper']/id`,
    "/t:port[kind='t:copper'][id='1']/id",
    "/t:port[kind='t:copper'][id='1']/id",
  ],
  ["pointer", "/t:port[id='1']", no, no],
  ["pointer", "/t:nothing", no, no],
  ["v6", "2001:0DB8:0:0:1:0:0:1%Eth0", "2001:db8::1:0:0:1%Eth0", "2001:db8::1:0:0:1%Eth0"],
  ["net4", "192.0.2.129/25", "192.0.2.128/25", "192.0.2.128/25"],
  ["net6", "2001:DB8:ffff::1.2.3.4/33", "2001:db8:8000::/33", "2001:db8:8000::/33"],
  ["mac", "00:AB:00:00:00:01", "00:ab:00:00:00:01", "00:ab:00:00:00:01"],
  ["filter", "/t:port[", no, no],
])("%s: %j", (name, raw, strict, lenient) => {
  expect(outcome(parseValue(leaf(name), raw, "strict"))).toEqual(strict);
  expect(outcome(parseValue(leaf(name), raw))).toEqual(lenient);
});

describe("text", () => {
  const prefixes = (prefix: string) => ({ "": "t", p: "t", q: "third" })[prefix];

  test.each<[string, string, unknown]>([
    ["mtu", " 1500\n", 1500],
    ["label", " a ", " a "],
    ["on", "false", false],
    ["flag", "", [null]],
    ["blob", "AA\nE=", "AAE="],
    ["medium", "q:radio", "third:radio"],
    ["medium", "other:radio", "other:radio"],
    ["medium", "undeclared:optical", "other:optical"],
    ["medium", "optical", "other:optical"],
    ["medium", "q:optical", no],
    ["pointer", "/p:port[p:kind='q:radio'][p:id='1']", "/t:port[kind='third:radio'][id='1']"],
    ["filter", "/p:port[p:id = 'p:x']", "/t:port[t:id = 'p:x']"],
  ])("%s: %j", (name, text, value) => {
    expect(outcome(parseText(leaf(name), text, prefixes))).toEqual(value);
  });

  test("names the modules that XML must declare", () => {
    expect(formatText(leaf("either"), "other:radio")).toEqual({ text: "other:radio", modules: ["other"] });
    expect(formatText(leaf("label"), "t:a")).toEqual({ text: "t:a", modules: [] });
    expect(formatText(leaf("filter"), "/t:port")).toEqual({ text: "/t:port", modules: ["t"] });
    expect(formatText(leaf("pointer"), "/t:port[kind='third:radio'][id='1']")).toEqual({
      text: "/t:port[t:kind='third:radio'][t:id='1']",
      modules: ["t", "third"],
    });
  });

  test("gives back every value that was accepted", async () => {
    const raws = fc.oneof(fc.integer(), fc.double(), fc.bigInt().map(String), fc.string({ maxLength: 3 }), fc.ipV6());
    await fc.assert(
      fc.property(raws, (raw) => {
        for (const node of model.root.dataChildren.filter(({ type }) => type)) {
          const value = outcome(parseValue(node, raw));
          if (value !== undefined) expect(outcome(parseText(node, formatText(node, value).text))).toEqual(value);
        }
      }),
      { seed: 1, numRuns: 500 },
    );
  });
});

describe("messages", () => {
  test("say what is wrong and what is allowed", () => {
    expect(parseValue(leaf("mtu"), 100000)).toEqual({
      ok: false,
      message: "100000 is outside the range 68..65535",
      expected: "integer in range 68..65535",
    });
    expect(parseValue(leaf("duplex"), "Full")).toMatchObject({
      message: '"Full" is not one of the allowed values; did you mean full?',
      expected: "one of half, full",
    });
    expect(describeType(leaf("medium")).slice("one of ".length).split(", ").sort()).toEqual([
      "copper",
      "optical",
      "other:radio",
      "third:radio",
    ]);
  });

  test("never quote a secret", () => {
    expect(parseValue(leaf("password"), "hunter2")).toMatchObject({
      message: expect.stringMatching(/^the value is not 12/),
    });
  });

  test("suggest only plausible names", () => {
    const names = ["description", "enabled", "mtu", "ietf-ip:ipv4", "type"];
    expect(["descr", "enable", "mut", "IPv4", "zebra"].map((word) => nearest(word, names))).toEqual([
      ["description"],
      ["enabled"],
      ["mtu"],
      ["ietf-ip:ipv4"],
      [],
    ]);
  });
});

test("defaults are canonical, and leafrefs are followed", () => {
  expect([defaultsOf(leaf("mtu")), defaultsOf(leaf("medium"))]).toEqual([[1500], ["t:copper"]]);
  expect(resolvedType(leaf("either"))).toMatchObject({
    types: [{ base: "uint8" }, { base: "identityref" }, { base: "string" }],
  });
});
